"""The articles of the running service: Redis knows where each stands, and Kafka has its text."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from queue import Empty, LifoQueue

import numpy as np

from glassvec.arrays import Array
from glassvec.broker.fetching import Fetcher
from glassvec.broker.topics import BrokerUnreachable, home_of
from glassvec.deployment import Deployment
from glassvec.query.articles import NoArticle, drawn
from glassvec.records.codec import decode
from glassvec.records.record import Record
from glassvec.segments import Segment, SegmentName
from glassvec.store import articles as stored
from glassvec.store.blobs import Missing
from glassvec.store.connection import Store
from glassvec.store.state import PartitionState, partition_key, partition_states

_AT_ONCE = 4
_PATIENCE_SECONDS = 3
_SEGMENTS_KEPT = 1000
"""Unpacking one is most of a look-up. Their offsets take up to 48 MB."""
_ROWS_READ = 4
"""For each row of a sample."""


class LiveArticles:
    def __init__(self, deployment: Deployment) -> None:
        self._store, self._idle = Store(deployment), LifoQueue[Fetcher]()
        self._places = lru_cache(_SEGMENTS_KEPT)(self._read_places)
        for _ in range(_AT_ONCE):
            self._idle.put(Fetcher(deployment))

    def connect(self) -> None:
        """Connecting takes ten times as long as a look-up, so it is best done before the first."""
        with ExitStack() as turns:
            for _ in range(_AT_ONCE):
                turns.enter_context(self._turn()).connect()

    def count(self) -> int:
        return sum(state.articles for state in partition_states(self._store))

    def record(self, pmid: int) -> Record:
        with self._turn() as fetcher:
            partitions = self._store.origin().partitions
            # A record that was sent elsewhere is stored from its forwarded copy, so every offset is at home.
            partition = stored.Articles(self._store, home_of(pmid, partitions), partitions)
            return decode(fetcher.fetch(partition.partition, self._offset(partition, pmid)))

    def sample(self, most: int) -> Iterator[Segment]:
        """Of a large store it reads only some segments, evenly spread over the partitions and their history."""
        count, left = self._store.origin().partitions, most
        partitions = [stored.Articles(self._store, number, count) for number in range(count)]
        names = [name for partition in partitions for name in partition.names()]
        articles, rows = max(self.count(), 1), sum(name.size for name in names)
        names = names[:: max(articles // (_ROWS_READ * max(most, 1)), 1)]
        share = most / articles * (rows / max(sum(name.size for name in names), 1))
        for name in names:
            if left and (found := partitions[name.partition].segment_from(name.first)):
                # It may have been merged with its neighbours meanwhile.
                wanted = found.live & (found.segment.rows < name.end) & drawn(found.segment.pmids, share)
                wanted[np.flatnonzero(wanted)[left:]] = False
                if wanted.any():
                    left -= int(wanted.sum())
                    yield found.segment.select(wanted)

    def close(self) -> None:
        with closing(self._store):
            while not self._idle.empty():
                self._idle.get().close()

    def _offset(self, partition: stored.Articles, pmid: int) -> int:
        redis = self._store.redis
        for _ in range(3):  # A revision or a merge can take the row away between the reads.
            owner = PartitionState.from_bytes(redis.get(partition_key(self._store, partition.partition))).owner
            if (entry := partition.entries([pmid]).get(pmid)) is None:
                raise NoArticle(pmid, "unknown_pmid")
            if not entry.digest:
                raise NoArticle(pmid, "deleted_pmid")
            for key in redis.zrange(partition.index_key, f"({entry.row}", "+inf", byscore=True, offset=0, num=1):
                with suppress(Missing):
                    rows, offsets = self._places(partition.parse_name(key), owner)
                    for offset in offsets[rows == entry.row]:
                        return int(offset)
        raise Missing(f"the row of PMID {pmid} is not in Redis")

    def _read_places(self, name: SegmentName, owner: str) -> tuple[Array, Array]:
        """A segment's rows and offsets. After a restore its name may be another's, but the owner is new then too."""
        segment = stored.Articles(self._store, name.partition, self._store.origin().partitions).segment(name)
        return segment.rows.copy(), segment.offsets.copy()

    @contextmanager
    def _turn(self) -> Iterator[Fetcher]:
        """While a server hangs, only a few threads hang with it."""
        try:
            fetcher = self._idle.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            raise BrokerUnreachable("Earlier look-ups are still waiting for Redis or Kafka.") from None
        try:
            yield fetcher
        finally:
            self._idle.put(fetcher)

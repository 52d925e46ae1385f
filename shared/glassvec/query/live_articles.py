"""The articles of the running service: Redis knows where each stands, and Kafka has its text."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from queue import Empty, LifoQueue

import numpy as np

from glassvec.broker.fetching import Fetcher
from glassvec.broker.topics import BrokerUnreachable, home_of
from glassvec.deployment import Deployment
from glassvec.query.articles import NoArticle, drawn
from glassvec.records.codec import decode
from glassvec.records.record import Record
from glassvec.segments import Segment
from glassvec.store import articles as stored
from glassvec.store.blobs import Missing
from glassvec.store.connection import Store
from glassvec.store.state import partition_states

_AT_ONCE = 4
_PATIENCE_SECONDS = 3
_ROWS_READ = 4
"""For each row of a sample."""


class LiveArticles:
    def __init__(self, deployment: Deployment) -> None:
        self._store, self._idle = Store(deployment), LifoQueue[Fetcher]()
        for _ in range(_AT_ONCE):
            self._idle.put(Fetcher(deployment))

    def count(self) -> int:
        return sum(state.articles for state in partition_states(self._store))

    def record(self, pmid: int) -> Record:
        with self._turn() as fetcher:
            partitions = self._store.origin().partitions
            # A record that was sent elsewhere is stored from its forwarded copy, so every offset is at home.
            partition = stored.Articles(self._store, home_of(pmid, partitions), partitions)
            return decode(fetcher.fetch(partition.partition, _offset(partition, pmid)))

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


def _offset(partition: stored.Articles, pmid: int) -> int:
    for _ in range(3):  # A revision and then a merge can take the row away between the two reads.
        if (entry := partition.entries([pmid]).get(pmid)) is None:
            raise NoArticle(pmid, "unknown_pmid")
        if not entry.digest:
            raise NoArticle(pmid, "deleted_pmid")
        if found := partition.segment_from(entry.row):
            for offset in found.segment.offsets[(found.segment.rows == entry.row) & (found.segment.pmids == pmid)]:
                return int(offset)
    raise Missing(f"the row of PMID {pmid} is not in Redis")

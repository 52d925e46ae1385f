"""One partition's articles: its segments, the map from PMID to row, and what became of each row."""

import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from glassvec.arrays import Array, padded
from glassvec.messages import VectorKind
from glassvec.refresh.job import segments_group
from glassvec.segments import Segment, SegmentName
from glassvec.store.blobs import Missing, RedisBlobs, drop, fields_of
from glassvec.store.connection import Store
from glassvec.store.fence import Fence
from glassvec.store.state import PartitionState, partition_key

NO_ROW = -1
WAITING, REJECTED, OWED = 0, -1, -2
"""What was sent for a row, when it is not the number of a model.

A row that is owed waits too, while subscribers may hold a vector of the article's earlier text.
"""
Sent = dict[VectorKind, Array]

_ENTRY = struct.Struct("<QQi")
_BUCKET = 96
"""PMIDs of one partition in one hash, on average. Redis stores hashes of up to 128 fields compactly."""


class Entry(NamedTuple):
    rank: int
    digest: int
    """Of all that a subscriber sees of the article. 0 if it is deleted."""
    row: int


class StoredSegment(NamedTuple):
    segment: Segment
    live: Array
    sent: Sent

    def select(self, wanted: Array) -> "StoredSegment":
        sent = {kind: numbers[wanted] for kind, numbers in self.sent.items()}
        return StoredSegment(self.segment.select(wanted), self.live[wanted], sent)

    @classmethod
    def concatenate(cls, parts: Sequence["StoredSegment"]) -> "StoredSegment":
        segments, live, sent = zip(*parts, strict=True)
        joined = {kind: np.concatenate([some[kind] for some in sent]) for kind in sent[0]}
        return cls(Segment.concatenate(segments), np.concatenate(live), joined)


class Articles:
    """Reads a partition, and queues writes to it on a pipeline."""

    def __init__(self, store: Store, partition: int, partitions: int) -> None:
        self.partition, self._store, self._bucket = partition, store, _BUCKET * partitions
        self.index_key = store.key("segment-names", partition)
        self.dead_key = store.key("dead", partition)
        self._segments_key = store.key(segments_group(partition))

    def sent_key(self, kind: VectorKind) -> str:
        return self._store.key("sent", self.partition, kind)

    def parse_name(self, key: bytes) -> SegmentName:
        return SegmentName(self.partition, *map(int, key.split(b":")))

    def names(self, row: int = 0) -> list[SegmentName]:
        """Of the segments with a row from `row` on."""
        return list(map(self.parse_name, self._store.redis.zrange(self.index_key, f"({row}", "+inf", byscore=True)))

    def segment(self, name: SegmentName) -> Segment:
        return Segment.from_bytes(RedisBlobs(self._store).get(segments_group(self.partition), name.key))

    def segment_from(self, row: int, kinds: Collection[VectorKind] = ()) -> StoredSegment | None:
        """The first segment with a row from `row` on. Its earlier rows count as not live."""
        for last_try in (False, False, True):
            keys = self._store.redis.zrange(self.index_key, f"({row}", "+inf", byscore=True, offset=0, num=1)
            if not keys:
                return None
            name = self.parse_name(keys[0])
            try:
                segment = self.segment(name)
                break
            except Missing:  # It was merged just now.
                if last_try:
                    raise
        first = name.first // 8 * 8
        pipe = self._read_pipeline().getrange(self.dead_key, first // 8, name.end // 8)
        for kind in kinds:
            pipe.getrange(self.sent_key(kind), 4 * first, 4 * name.end - 1)
        dead, *sent = pipe.execute()
        places = segment.rows - first
        live = live_rows(dead, name.end - first)[places] & (segment.rows >= row)
        sent = [padded(np.frombuffer(data, "<i4"), name.end - first)[places] for data in sent]
        return StoredSegment(segment, live, dict(zip(kinds, sent, strict=True)))

    def entries(self, pmids: Collection[int], read: Callable[..., list[Any]] | None = None) -> dict[int, Entry]:
        buckets = self._buckets(pmids)

        def ask(pipe: Any) -> Any:
            for key, members in buckets.items():
                pipe.hmget(key, [pmid % self._bucket for pmid in members])
            return pipe

        results = read(ask) if read else ask(self._read_pipeline()).execute()
        return {
            pmid: Entry(*_ENTRY.unpack(value))
            for members, values in zip(buckets.values(), results, strict=True)
            for pmid, value in zip(members, values, strict=True)
            if value
        }

    def write_entries(self, pipe: Any, entries: Mapping[int, Entry]) -> None:
        for key, members in self._buckets(entries).items():
            pipe.hset(key, mapping={pmid % self._bucket: _ENTRY.pack(*entries[pmid]) for pmid in members})

    def write_deaths(self, pipe: Any, rows: Collection[int]) -> None:
        if rows:
            pipe.execute_command("BITFIELD", self.dead_key, *(w for row in rows for w in ("SET", "u1", row, 1)))

    def write_sent(self, pipe: Any, rows: Array, sent: Sent) -> None:
        """For ascending rows, with a command for each run of consecutive ones."""
        edges = [*np.flatnonzero(np.diff(rows, prepend=-2) > 1).tolist(), len(rows)]
        for kind, numbers in sent.items():
            key, values = self.sent_key(kind), numbers.astype("<i4")
            for first, end in pairwise(edges):
                pipe.setrange(key, 4 * int(rows[first]), values[first:end].tobytes())

    def add_segment(self, pipe: Any, segment: Segment) -> None:
        name = segment.name(self.partition)
        pipe.hset(self._segments_key, mapping=fields_of(name.key, segment.to_bytes()))
        pipe.zadd(self.index_key, {name.key: name.end})

    def remove_segments(self, pipe: Any, names: Collection[SegmentName]) -> None:
        keys = [name.key for name in names]
        drop(pipe, self._segments_key, keys)
        pipe.zrem(self.index_key, *keys)

    def _read_pipeline(self) -> Any:
        return self._store.redis.pipeline(transaction=False)

    def _buckets(self, pmids: Collection[int]) -> dict[str, list[int]]:
        buckets = defaultdict(list)
        for pmid in pmids:
            buckets[pmid // self._bucket].append(pmid)
        return {self._store.key("pmids", self.partition, n): members for n, members in buckets.items()}


def live_rows(dead_bits: bytes | None, rows: int) -> Array:
    return np.logical_not(padded(np.unpackbits(np.frombuffer(dead_bits or b"", np.uint8))[:rows], rows))


class OwnedArticles(Articles):
    """The partition, taken over from whoever had it."""

    def __init__(self, store: Store, partition: int, partitions: int) -> None:
        super().__init__(store, partition, partitions)
        self.fence = Fence(store, partition_key(store, partition), PartitionState)
        self.commit = self.fence.commit

    @property
    def state(self) -> PartitionState:
        return self.fence.state

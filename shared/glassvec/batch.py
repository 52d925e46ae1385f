"""Batch mode: the service's rules and kernels on files, with no broker."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from itertools import count, islice, pairwise
from pathlib import Path

import numpy as np
import xxhash

from glassvec.arrays import Array, from_lines, starts_of
from glassvec.embedding import Source, embed
from glassvec.messages import Reason, VectorKind
from glassvec.model.settings import ModelSettings
from glassvec.parallel import THREADS, in_threads
from glassvec.progress import Progress, silent, size_of
from glassvec.records.files import read_records
from glassvec.records.order import claim, highest_versions
from glassvec.records.record import Record
from glassvec.records.standing import standing
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, Plan, kept_group, pack_cut, segments_group
from glassvec.refresh.memory import LocalBlobs, thread_runner
from glassvec.refresh.pipeline import Outcome, refresh
from glassvec.segments import SEGMENT_ROWS, Segment, SegmentName

_CLAIM = np.dtype([("pmid", "i8"), ("rank", "i8"), ("deleted", "?")])
"""What decides whether a record stands. A rank of 0 is no claim."""


class Corpus:
    """Tokenized articles, with revisions and deletions applied. Each source is a partition of its own.

    Deletions have rows too, which are never live.
    """

    def __init__(self, sources: Sequence[Iterable[Record]]) -> None:
        self.blobs = LocalBlobs()
        threads = max(THREADS // max(len(sources), 1), 1)
        partitions = list(in_threads(lambda source: self._store(*source, threads), enumerate(sources)))
        self.segments = [name for pieces in partitions for name, _ in pieces]
        claims = np.concatenate([np.zeros(0, _CLAIM), *(c for pieces in partitions for _, c in pieces)])
        live = standing(claims["pmid"], claims["rank"]) & ~claims["deleted"]
        sizes = np.array([sum(name.size for name, _ in pieces) for pieces in partitions])
        self.live: list[Array] = [live[first:end] for first, end in pairwise(starts_of(sizes))]

    def _store(self, partition: int, source: Iterable[Record], threads: int) -> list[tuple[SegmentName, Array]]:
        """This thread reads while others tokenize, so one large file keeps two cores busy too."""

        def store(first: int, some: list[Record]) -> tuple[SegmentName, Array]:
            segment = Segment.from_records(some, range(first, first + len(some)), first)
            name = segment.name(partition)
            self.blobs.put(segments_group(partition), name.key, segment.to_bytes())
            return name, np.array([(record.pmid, claim(record) or 0, record.deleted) for record in some], _CLAIM)

        records = highest_versions(source)
        batches = zip(count(0, SEGMENT_ROWS), iter(lambda: list(islice(records, SEGMENT_ROWS)), []))
        return list(in_threads(lambda batch: store(*batch), batches, threads))

    @classmethod
    def read(cls, files: Sequence[Path], progress: Progress = silent, *, need_pmid: bool = True) -> "Corpus":
        with progress("read", size_of(files)) as advance:
            return cls([read_records(file, need_pmid=need_pmid, progress=advance) for file in files])

    def __len__(self) -> int:
        return sum(int(rows.sum()) for rows in self.live)

    def articles(self, name: SegmentName) -> tuple[Segment, Array]:
        """A segment, and which of its rows are live."""
        segment = Segment.from_bytes(self.blobs.get(segments_group(name.partition), name.key))
        return segment, self.live[name.partition][name.first : name.end]

    def embedded(self, source: Source, kind: VectorKind, progress: Progress) -> Generator[list[bytes | Reason]]:
        """For each segment: every live article's message, or the reason that it has none."""

        def results_of(name: SegmentName) -> list[bytes | Reason]:
            return [result for _, result in embed(source, *self.articles(name), kind)]

        with progress(f"{kind} vectors", len(self)) as advance:
            for results in in_threads(results_of, self.segments):
                yield results
                advance(len(results))

    def job(self, settings: ModelSettings) -> Job:
        plan = Plan("batch", None, 1, "", settings, len(self), self.segments)
        self.blobs.put(kept_group(plan.generation), "cut", pack_cut(self.live))
        return Job(plan, self.blobs)


def build(job: Job, progress: Progress = silent) -> Outcome:
    """A model from nothing. Its id space is named after its terms, so equal builds share one."""
    outcome = refresh(job, thread_runner(job, progress), Registry())
    space = xxhash.xxh3_64_hexdigest(from_lines(outcome.model.vocabulary.terms).tobytes())
    return Outcome(replace(outcome.model, space=space), outcome.synonyms, outcome.summary | {"space": space})

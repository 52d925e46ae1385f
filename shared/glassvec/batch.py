"""Batch mode: the service's rules and kernels on files, with no broker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xxhash

from glassvec.arrays import Array, from_lines
from glassvec.model.settings import ModelSettings
from glassvec.parallel import in_threads
from glassvec.progress import Progress, silent, size_of
from glassvec.records.files import read_records
from glassvec.records.order import claim, highest_versions, rank_after
from glassvec.records.record import NO_PMID, Record
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, Plan, kept_group, pack_cut, segments_group
from glassvec.refresh.memory import MemoryBlobs, thread_runner
from glassvec.segments import SEGMENT_ROWS, Segment, SegmentName

if TYPE_CHECKING:
    from glassvec.refresh.pipeline import Outcome


@dataclass(frozen=True)
class _Piece:
    """Consecutive records of one file, tokenized. Deletions have rows too, which are never live."""

    name: SegmentName
    data: bytes
    claims: list[tuple[int, int | None, bool]]


class Corpus:
    """Articles in memory, with revisions and deletions applied. Each source is a partition of its own."""

    def __init__(self, sources: Sequence[Iterable[Record]]) -> None:
        self.blobs = MemoryBlobs()
        self.segments: list[SegmentName] = []
        self.live: list[Array] = []
        ranks: dict[int, int] = {}
        places: dict[int, tuple[Array, int]] = {}
        for pieces in in_threads(lambda source: list(_tokenized(*source)), enumerate(sources)):
            live = np.zeros(pieces[-1].name.end if pieces else 0, bool)
            self.live.append(live)
            for row, (pmid, claimed, deleted) in enumerate(chain.from_iterable(p.claims for p in pieces)):
                if pmid == NO_PMID:
                    live[row] = True
                elif (rank := rank_after(ranks.get(pmid, 0), claimed)) is not None:
                    rows, earlier = places.get(pmid, (live, row))
                    rows[earlier], live[row] = False, not deleted
                    ranks[pmid], places[pmid] = rank, (live, row)
            for piece in pieces:
                self.segments.append(piece.name)
                self.blobs.put(segments_group(piece.name.partition), piece.name.key, piece.data)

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

    def job(self, settings: ModelSettings) -> Job:
        plan = Plan("batch", None, 1, "", settings, len(self), self.segments)
        self.blobs.put(kept_group(plan.generation), "cut", pack_cut(self.live))
        return Job(plan, self.blobs)


def build(job: Job, progress: Progress = silent) -> "Outcome":
    """A model from nothing. Its id space is named after its terms, so equal builds share one."""
    from glassvec.refresh.pipeline import Outcome, refresh  # Slow to import, and `embed` does without.

    outcome = refresh(job, thread_runner(job, progress), Registry())
    space = xxhash.xxh3_64_hexdigest(from_lines(outcome.model.vocabulary.terms).tobytes())
    return Outcome(replace(outcome.model, space=space), outcome.synonyms, outcome.summary | {"space": space})


def _tokenized(partition: int, source: Iterable[Record]) -> Iterator[_Piece]:
    records, first = highest_versions(source), 0
    while some := list(islice(records, SEGMENT_ROWS)):
        segment = Segment.from_records(some, range(first, first + len(some)), first)
        claims = [(record.pmid, claim(record), record.deleted) for record in some]
        yield _Piece(segment.name(partition), segment.to_bytes(), claims)
        first += len(some)

"""Which messages of each kind of vector a partition's articles call for, and what has then been sent for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from glassvec.arrays import Array
from glassvec.embedding import INELIGIBLE, eligible, embed
from glassvec.messages import Reason, VectorKind
from glassvec.model.differences import Differences
from glassvec.model.model import TermModel
from glassvec.segments import Segment
from glassvec.store.articles import OWED, REJECTED, WAITING, Sent, StoredSegment
from glassvec.store.state import Published
from glassvec.text.lexicon import meanings_of
from glassvec.training.pvtopic import PvTopic
from glassvec_services.worker.batch import Batch

Kinds = Mapping[VectorKind, PvTopic | None]
"""The kinds that a worker sends, each with its trained model if it has one."""
Due = dict[VectorKind, Array]
"""By kind, which articles of a segment to embed."""


@dataclass(frozen=True)
class Current:
    published: Published
    model: TermModel
    _filters: dict[int, Differences] = field(default_factory=dict)

    def newest_admissions(self, segment: Segment, wanted: Array, settled: int) -> Array:
        """For each wanted article, the last model that admitted one of its terms. It may be 0 up to `settled`."""
        model, texts = self.model, segment.texts
        wanted = wanted & self._filter(settled).concern(texts, meanings_of(texts, model.settings.stopwords))
        starts, ids = model.terms_of(texts, wanted)
        newest = np.zeros(len(segment), model.admitted.dtype)
        np.maximum.at(newest, np.repeat(np.arange(len(segment)), np.diff(starts)), model.admitted[ids])
        return newest

    def _filter(self, settled: int) -> Differences:
        """An abbreviation can lie hidden in an older phrase until that leaves, so one is never settled."""
        if settled not in self._filters:
            admitted, oldest = self.model.admitted, self.published.outdated_through + 1
            later = ((self.model.vocabulary.terms[n], admitted[n]) for n in np.flatnonzero(admitted > oldest))
            terms = [term for term, number in later if term and (number > settled or term.isupper())]
            self._filters[settled] = Differences(terms)
        return self._filters[settled]


@dataclass(frozen=True)
class Outlets:
    """The vector topics of one partition. Each method adds messages to a batch."""

    on: Kinds
    off: list[VectorKind]
    """Kinds that are not sent now, but once were. Their vectors stand until the article changes."""

    @property
    def kinds(self) -> list[VectorKind]:
        return [*self.on, *self.off]

    def settle(self, batch: Batch, segment: Segment | None, current: Current | None) -> Sent:
        """The last word on every PMID that the batch changed. `segment` holds the new texts."""
        sent: Sent = {}
        for kind in self.kinds:
            withdrawn = set(batch.known)
            if segment and kind in self.on:
                before = np.where(np.isin(segment.pmids, list(batch.known)), OWED, WAITING)
                sent[kind] = self._embed(batch, kind, segment, np.ones(len(segment), bool), before, current)
                is_rejected = sent[kind] == REJECTED
                # An earlier try, with another model, may have sent a vector for text that this one cannot read.
                withdrawn.update(segment.pmids[is_rejected & eligible(segment, kind)].tolist())
                # The backlog settles those that wait, so during a restore subscribers keep theirs.
                withdrawn.difference_update(segment.pmids[~is_rejected].tolist())
            batch.withdraw(kind, sorted(withdrawn))
        return sent

    def due(self, stored: StoredSegment, current: Current, settled: int = 0) -> Due:
        """The articles that have no vector, hold a term admitted since their own, or had a much smaller model.

        For a kind that was switched off, they are those that it still owed a vector.
        """
        due, doubtful = {kind: stored.live & (stored.sent[kind] == OWED) for kind in self.off}, {}
        for kind, trained in self.on.items():
            sent, is_renewable = stored.sent[kind], stored.live & eligible(stored.segment, kind) & (trained is None)
            is_outdated = is_renewable & (sent <= current.published.outdated_through)
            due[kind] = stored.live & np.isin(sent, (WAITING, OWED)) | is_outdated
            doubtful[kind] = is_renewable & ~is_outdated & (sent < current.model.admitted.max(initial=0))
        if np.any(wanted := np.any(list(doubtful.values()), axis=0)):
            newest = current.newest_admissions(stored.segment, wanted, settled)
            for kind in self.on:
                due[kind] |= doubtful[kind] & (newest > stored.sent[kind])
        return due

    def send_again(
        self, batch: Batch, stored: StoredSegment, due: Mapping[VectorKind, Array], current: Current
    ) -> Sent:
        sent: Sent = {}
        for kind, wanted in due.items():
            before = stored.sent[kind]
            if kind in self.off:
                batch.withdraw(kind, stored.segment.pmids[wanted].tolist())
                sent[kind] = np.where(wanted, WAITING, before)
            elif wanted.any():
                sent[kind] = self._embed(batch, kind, stored.segment, wanted, before, current)
                batch.withdraw(kind, stored.segment.pmids[(sent[kind] == REJECTED) & (before != REJECTED)].tolist())
        return sent

    def _embed(
        self, batch: Batch, kind: VectorKind, segment: Segment, wanted: Array, sent: Array, current: Current | None
    ) -> Array:
        """The wanted articles' vectors or rejects. Returns `sent` as it will then be."""
        results: Iterable[tuple[int, bytes | Reason]]
        if current:
            results = embed(self.on[kind] or current.model, segment, wanted, kind)
        else:
            ineligible = np.flatnonzero(wanted & ~eligible(segment, kind)).tolist()
            results = ((index, INELIGIBLE[segment.eligibility[index]]) for index in ineligible)
        after, pmids, number = sent.tolist(), segment.pmids.tolist(), current.model.number if current else WAITING
        for index, result in results:
            if isinstance(result, bytes):
                batch.add_vector(kind, pmids[index], result)
                after[index] = number
            elif after[index] != REJECTED:
                batch.reject(result, pmids[index], int(segment.offsets[index]), kind=kind)
                after[index] = REJECTED
        return np.array(after)

"""Terms' nearest by all of the export's metrics at once, with the scores and ties of `related`."""

from collections.abc import Iterator

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.model.similarity import Similarity
from glassvec.model.vectors import SCALE, Ranker, keep_strongest
from glassvec.query.names import Metric
from glassvec.query.terms import DECIMALS, Terms

METRICS: tuple[Metric, ...] = ("weighted", "shared", "direct", "cosine")
"""The paper's three, and the cosine. A term's rows are in the order of the first."""
_WEIGHTED, _SHARED, _DIRECT, _COSINE = range(len(METRICS))
_UNITS = 10.0**DECIMALS
_COUNT_BITS = 24
_SAMPLE = 16


class Nearest(Similarity):
    """One pass over the dimensions' lists serves three metrics, where `with_all` takes a pass for each."""

    def __init__(self, terms: Terms, top: int) -> None:
        super().__init__(terms.vocabulary, terms.vectors)
        self.index()
        alphabetical = terms.vocabulary.alphabetical
        self._terms, self._ranks, self._unused = terms, np.argsort(alphabetical), np.flatnonzero(terms.frequencies == 0)
        self._ranker = Ranker(alphabetical, min(top, len(alphabetical)))

    def of(self, terms: Array) -> Iterator[tuple[Array, Array]]:
        """For each: the terms that are among its nearest by any metric, and their scores, a row for each metric."""
        assert self._by_dimension
        size = len(self._vocabulary)
        sums, scores = np.zeros((size, 2), np.int64), np.empty((len(METRICS), size))
        for term in terms.tolist():
            query = self.vector(term)
            _add_up(*self._by_dimension, query.ids, (query.weights * SCALE).astype(np.int64), self._words, sums)
            _take_scores(sums, self._lengths, float(np.linalg.norm(query.weights)) or 1.0, scores)
            scores[_DIRECT] = self._terms.scores([term], "direct")
            scores[:, term] = scores[:, self._unused] = 0
            others = np.unique(self._ranker.ranked(_choose, np.arange(len(METRICS) + 1), scores).ids)
            chosen = scores[:, others].round(DECIMALS)
            order = np.lexsort((self._ranks[others], -chosen[0]))
            yield others[order], chosen[:, order]


@kernel
def _add_up(starts: Array, terms: Array, weights: Array, ids: Array, own: Array, words: Array, sums: Array) -> None:
    """In fixed point. `weighted` and `shared` share a number, so that all the sums stay in the processor's cache."""
    for dimension, ours in zip(ids, own):  # noqa: B905
        size = np.int64(words[dimension]) << _COUNT_BITS
        for at in range(np.uint64(starts[dimension]), np.uint64(starts[dimension + 1])):
            term, theirs = np.uint32(terms[at]), np.int64(weights[at])
            sums[term, 0] += size * min(ours, theirs) + 1
            sums[term, 1] += ours * theirs


@kernel
def _take_scores(sums: Array, lengths: Array, length: float, scores: Array) -> None:
    """It leaves the sums at 0."""
    for term in range(len(sums)):
        scores[_WEIGHTED, term] = (sums[term, 0] >> _COUNT_BITS) / SCALE
        scores[_SHARED, term] = sums[term, 0] & (1 << _COUNT_BITS) - 1
        scores[_COSINE, term] = sums[term, 1] / SCALE**2 / (lengths[term] * length)
        sums[term, 0] = sums[term, 1] = 0


@kernel
def _choose(_: Array, scores: Array, tie_breaks: Array, keys: Array) -> None:
    """A row of keys for each metric. Scores rank as they are printed, and the cut of a sample rules most terms out."""
    size = len(tie_breaks) + 1
    ids, rounded, spare = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint64)
    for metric in range(len(keys)):
        row, floor = scores[metric], 0.0
        for step in (_SAMPLE, 1):
            total = np.uint64(0)
            for term in range(0, len(row), step):
                ids[total] = term
                total += np.uint64(row[np.uint64(term)] > floor)
            for at in range(total):
                rounded[at] = min(np.rint(row[ids[at]] * _UNITS), 0xFFFFFFFF)
            keep_strongest(ids[:total], rounded[:total], tie_breaks, keys[metric], spare)
            floor = max((keys[metric].min() >> np.uint64(32)) - 1.0, 0.0) / _UNITS

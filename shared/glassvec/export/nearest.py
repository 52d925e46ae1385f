"""A term's nearest by all of the export's metrics at once, with the scores and ties of `related`."""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.model.similarity import Similarity, Sparse
from glassvec.model.vectors import SCALE, Ranker, keep_strongest
from glassvec.query.names import Metric
from glassvec.query.terms import DECIMALS, Terms

METRICS: tuple[Metric, ...] = ("weighted", "shared", "direct", "cosine")
"""The paper's three, and the cosine. A term's rows are in the order of the first."""
_WEIGHTED, _SHARED, _DIRECT, _COSINE = range(len(METRICS))
_UNITS = 10.0**DECIMALS


class Nearest(Similarity):
    """One pass over the dimensions' lists serves three metrics, where `with_all` takes a pass for each."""

    def __init__(self, terms: Terms, top: int) -> None:
        super().__init__(terms.vocabulary, terms.vectors)
        self.index()
        alphabetical = terms.vocabulary.alphabetical
        self._terms, self._in_use, self._ranks = terms, terms.frequencies > 0, np.argsort(alphabetical)
        self._ranker = Ranker(alphabetical, min(top, len(alphabetical)))

    def of(self, term: int) -> tuple[Array, Array]:
        """The terms that are among the nearest by any metric, and a row of scores for each."""
        assert self._by_dimension
        query = self.vector(term)
        lengths = self._lengths * (np.linalg.norm(query.weights) or 1)
        scores = _scores(*self._by_dimension, query, self._words, lengths, self._terms.scores([term], "direct"))
        scores[term] = 0
        others = np.unique(self._ranker.ranked(_choose, np.arange(len(METRICS) + 1), scores, self._in_use).ids)
        chosen = scores[others].round(DECIMALS)
        order = np.lexsort((self._ranks[others], -chosen[:, 0]))
        return others[order], chosen[order]


@kernel
def _scores(
    starts: Array, terms: Array, weights: Array, query: Sparse, words: Array, lengths: Array, direct: Array
) -> Array:
    scores = np.zeros((len(words), len(METRICS)))
    for dimension, ours in zip(query.ids, query.weights):  # noqa: B905
        size = float(words[dimension])
        for at in range(np.uint64(starts[dimension]), np.uint64(starts[dimension + 1])):
            term, theirs = np.uint32(terms[at]), weights[at] / SCALE
            scores[term, _WEIGHTED] += size * min(ours, theirs)
            scores[term, _SHARED] += 1
            scores[term, _COSINE] += ours * theirs
    for other in range(len(words)):
        scores[other, _DIRECT] = direct[other]
        scores[other, _COSINE] /= lengths[other]
    return scores


@kernel
def _choose(_: Array, scores: Array, in_use: Array, tie_breaks: Array, keys: Array) -> None:
    """A row of keys for each metric. Scores rank as they are printed."""
    size = len(scores) + 1
    ids, rounded, spare = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint64)
    for metric in range(len(keys)):
        total = np.uint64(0)
        for term in range(len(scores)):
            score = scores[term, metric]
            ids[total], rounded[total] = term, np.uint32(min(np.rint(score * _UNITS) + 1, 0xFFFFFFFF))
            total += np.uint64((score > 0) & in_use[term])
        keep_strongest(ids[:total], rounded[:total], tie_breaks, keys[metric], spare)

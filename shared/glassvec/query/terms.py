"""How alike terms are, in the basic or the full model."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from glassvec.arrays import Array, to_lines
from glassvec.errors import GlassvecError
from glassvec.model.similarity import Similarity, Sparse
from glassvec.model.stored import BASIC_VECTORS, StoredModel
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.query.lookup import Lookup
from glassvec.query.names import Metric

if TYPE_CHECKING:
    from glassvec.model.odds import Odds

_DECIMALS = 4


class Neighbour(NamedTuple):
    term: str
    score: float
    percentile: float
    """The share of the other terms that score lower, in percent."""


class Terms:
    """A query is a list of ids: one term, or the parts of a phrase that is no term."""

    def __init__(self, stored: StoredModel, matrix: Literal["basic", "full"]) -> None:
        model = stored.model
        self._stored, self._matrix, self._dimensions = stored, matrix, model.settings.dimensions
        self.vocabulary, self.frequencies, self.vectors = model.vocabulary, model.frequencies, model.vectors
        if matrix == "basic" and not model.settings.basic:
            self.vocabulary = Vocabulary(to_lines(stored.part("basic/vocabulary")["terms"]))
            self.frequencies = stored.part("basic/layout")["frequencies"]
            self.vectors = Vectors(**stored.part(BASIC_VECTORS))
        self.lookup = Lookup(self.vocabulary, self.frequencies, model.settings.stopwords)
        self.similarity = Similarity(self.vocabulary, self.vectors)

    def vector(self, query: list[int]) -> Sparse:
        """A phrase has the strongest dimensions of the mean of its parts' vectors."""
        if len(query) == 1:
            return self.similarity.vector(query[0])
        ids, weights = map(np.concatenate, zip(*map(self.similarity.vector, query), strict=True))
        ids, places = np.unique(ids, return_inverse=True)
        sums = np.bincount(places, weights, len(ids))
        kept = self._best(ids, sums, self._dimensions)
        return Sparse(ids[kept], sums[kept] / len(query))

    def score(self, one: list[int], other: list[int], metric: Metric) -> float:
        if _checked(metric) == "direct":
            return round(float(self.scores(one, metric)[other].mean()), _DECIMALS)
        assert metric != "direct"
        return round(self.similarity.between(self.vector(one), self.vector(other), metric), _DECIMALS)

    def scores(self, query: list[int], metric: Metric) -> Array:
        """With every term, by id. A phrase's odds ratio is the mean of its parts'."""
        if _checked(metric) == "direct":
            return np.asarray(sum(map(self._odds.row, query)) / len(query))
        assert metric != "direct"
        return self.similarity.with_all(self.vector(query), metric)

    def percentile(self, query: list[int], metric: Metric, score: float) -> float:
        others = self.scores(query, metric)[self._others(query)].round(_DECIMALS)
        return _percent(int(np.count_nonzero(others < score)), len(others))

    def related(self, query: list[int], metric: Metric, top: int) -> list[Neighbour]:
        if top < 1:
            raise GlassvecError("Ask for at least one term.")
        scores, others = self.scores(query, metric), self._others(query)
        least = np.partition(scores[others], -top)[-top] if top < len(others) else 0
        ids = others[scores[others] >= max(least - 10**-_DECIMALS, 1e-12)]
        rounded = scores[ids].round(_DECIMALS)
        best = self._best(ids, rounded, top)
        lower = len(others) - len(ids) + np.searchsorted(np.sort(rounded), rounded[best])
        rows = zip(ids[best].tolist(), rounded[best].tolist(), lower.tolist(), strict=True)
        return [Neighbour(self.vocabulary.terms[n], score, _percent(below, len(others))) for n, score, below in rows]

    def _best(self, ids: Array, scores: Array, top: int) -> Array:
        """The places of the highest scores. Ties break on the text."""
        return np.lexsort((self._ranks[ids], -scores))[:top]

    def _others(self, query: list[int]) -> Array:
        in_use = self.frequencies > 0
        in_use[query] = False
        return np.flatnonzero(in_use)

    @cached_property
    def _ranks(self) -> Array:
        return np.argsort(self.vocabulary.alphabetical)

    @cached_property
    def _odds(self) -> "Odds":
        from glassvec.model.odds import Odds

        return Odds(self._stored, self._matrix)


def _checked(metric: Metric) -> Metric:
    if metric not in get_args(Metric):
        raise GlassvecError(f"There is no metric {metric!r}. Choose from {', '.join(get_args(Metric))}.")
    return metric


def _percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 3)

"""How alike terms are, in the basic or the full model."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from glassvec.arrays import Array, to_lines
from glassvec.errors import GlassvecError
from glassvec.model.similarity import Similarity, Sparse
from glassvec.model.stored import StoredModel
from glassvec.model.term_vectors import stored_vectors
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.parallel import in_threads
from glassvec.query.lookup import Lookup
from glassvec.query.names import Metric

if TYPE_CHECKING:
    from glassvec.model.network import Network
    from glassvec.model.odds import Odds

DECIMALS = 4
_SAMPLE = 8
_RUN = 64
"""A thread takes so many queries in a row, as neighbours share a block of counters."""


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
            self.vectors, self.frequencies = _basic_model(stored)
        self.lookup = Lookup(self.vocabulary, self.frequencies, model.settings.stopwords)
        self.similarity = Similarity(self.vocabulary, self.vectors)

    def index(self) -> None:
        """Spend some seconds now, so that each later list of nearest terms is quick."""
        self.similarity.index()
        self._odds.index()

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
        _check(metric)
        if metric == "direct":
            score = self._direct([(one, other)])[0]
        elif metric == "network":
            score = self._network.between(one, other)
        else:
            score = self.similarity.between(self.vector(one), self.vector(other), metric)
        return round(score, DECIMALS)

    def score_all(self, pairs: Iterable[tuple[str, str]], metric: Metric) -> list[float | None]:
        """Of typed terms, with None where one is unknown. For `direct` this is far quicker than a pair at a time."""
        parts = cache(self.lookup.parts)
        found = [(parts(one), parts(other)) for one, other in pairs]
        known = [(one, other) for one, other in found if one and other]
        scores = iter(self._direct(known) if metric == "direct" else [self.score(*pair, metric) for pair in known])
        return [round(next(scores), DECIMALS) if all(pair) else None for pair in found]

    def scores(self, query: list[int], metric: Metric) -> Array:
        """With every term, by id. A phrase's odds ratio is the mean of its parts'."""
        _check(metric)
        if metric == "direct":
            return np.asarray(sum(map(self._odds.row, query)) / len(query))
        if metric == "network":
            return self._network.with_all(query)
        return self.similarity.with_all(self.vector(query), metric)

    def percentile(self, query: list[int], metric: Metric, score: float) -> float:
        return self.standing(query, self.scores(query, metric), score)

    def percentiles(self, scored: Sequence[tuple[str, float]], metric: Metric) -> list[float]:
        """Of known typed terms, each with a score. Every term's scores are found once, in the order of the counters."""
        found = [0.0] * len(scored)
        asked = sorted((self.lookup.find(typed), place) for place, (typed, _) in enumerate(scored))
        groups = [(query, [place for _, place in group]) for query, group in groupby(asked, itemgetter(0))]

        def settle(some: Sequence[tuple[list[int], list[int]]]) -> None:
            for query, places in some:
                scores = self.scores(query, metric)
                for place in places:
                    found[place] = self.standing(query, scores, scored[place][1])

        settle(groups[:1])  # It loads what the threads share.
        list(in_threads(settle, (groups[first : first + _RUN] for first in range(1, len(groups), _RUN))))
        return found

    def related(self, query: list[int], metric: Metric, top: int) -> list[Neighbour]:
        return self.nearest(query, self.scores(query, metric), top)

    def standing(self, query: list[int], scores: Array, score: float) -> float:
        """The percentile of a score among the query's scores by id. Terms whose score is NaN do not count."""
        others = self._others(query, scores)
        lower = np.count_nonzero(others & (scores.round(DECIMALS) < score))
        return float(_percent(np.array(lower), int(np.count_nonzero(others))))

    def nearest(self, query: list[int], scores: Array, top: int) -> list[Neighbour]:
        if top < 1:
            raise GlassvecError("Ask for at least one term.")
        others = self._others(query, scores)
        floor = _floor(scores[::_SAMPLE][others[::_SAMPLE]], top)  # A sample's floor rules out most terms.
        count, ids = int(np.count_nonzero(others)), np.flatnonzero(others & (scores > floor))
        ids = ids[scores[ids] > _floor(scores[ids], top)]
        rounded = scores[ids].round(DECIMALS)
        best = self._best(ids, rounded, top)
        lower = count - len(ids) + np.searchsorted(np.sort(rounded), rounded[best])
        terms = map(self.vocabulary.terms.__getitem__, ids[best].tolist())
        return list(map(Neighbour, terms, rounded[best].tolist(), _percent(lower, count).tolist()))

    def _direct(self, pairs: list[tuple[list[int], list[int]]]) -> list[float]:
        """The counters are packed in blocks of rows, so rows are read in order, and each once."""
        scores = [0.0] * len(pairs)
        wanted = sorted((term, place) for place, (one, _) in enumerate(pairs) for term in one)
        for term, group in groupby(wanted, itemgetter(0)):
            row = self._odds.row(term)
            for _, place in group:
                one, other = pairs[place]
                scores[place] += float(row[other].mean()) / len(one)
        return scores

    def _best(self, ids: Array, scores: Array, top: int) -> Array:
        """The places of the highest scores. Ties break on the text."""
        return np.lexsort((self._ranks[ids], -scores))[:top]

    def _others(self, query: list[int], scores: Array) -> Array:
        in_use = (self.frequencies > 0) & ~np.isnan(scores)
        in_use[query] = False
        return np.asarray(in_use)

    @cached_property
    def _ranks(self) -> Array:
        return np.argsort(self.vocabulary.alphabetical)

    @cached_property
    def _odds(self) -> "Odds":
        from glassvec.model.odds import Odds

        return Odds(self._stored, self._matrix)

    @cached_property
    def _network(self) -> "Network":
        from glassvec.model.network import Network

        own = self.vectors, self.frequencies
        basic = own if self._matrix == "basic" else _basic_model(self._stored)
        return Network(self.vocabulary, self._stored.model.articles, own, basic)


def _basic_model(stored: StoredModel) -> tuple[Vectors, Array]:
    return stored_vectors(stored.part, "basic"), stored.part("basic/layout")["frequencies"]


def _check(metric: Metric) -> None:
    if metric not in get_args(Metric):
        raise GlassvecError(f"There is no metric {metric!r}. Choose from {', '.join(get_args(Metric))}.")


def _floor(scores: Array, top: int) -> float:
    """No score at or under it is among the highest once they are rounded. Nor is a score of 0."""
    return max(float(np.partition(scores, -top)[-top]) - 2 * 10**-DECIMALS, 0) if top <= len(scores) else 0


def _percent(parts: Array, whole: int) -> Array:
    return np.asarray(100 * parts / max(whole, 1)).round(3)

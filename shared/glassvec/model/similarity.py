"""The paper's implicit metrics and the cosine: of two vectors, or of one vector with every term's."""

import threading
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.model.vectors import SCALE, Vectors
from glassvec.model.vocabulary import Vocabulary

VectorMetric = Literal["cosine", "weighted", "shared"]
_WEIGHTED, _SHARED = map(get_args(VectorMetric).index, ["weighted", "shared"])
_WORTH_AN_INDEX = 150_000_000
"""Scanning this many dimensions takes about as long as making the index and loading its kernel."""
_INDEXING = threading.Lock()


class Sparse(NamedTuple):
    """One vector, with its weights as logarithms of odds ratios."""

    ids: Array
    weights: Array


class Overlap(NamedTuple):
    """The dimensions that two vectors share, and each vector's weights there."""

    ids: Array
    ours: Array
    theirs: Array

    @classmethod
    def of(cls, one: Sparse, other: Sparse) -> "Overlap":
        ids, here, there = np.intersect1d(one.ids, other.ids, assume_unique=True, return_indices=True)
        return cls(ids, one.weights[here], other.weights[there])


class Similarity:
    def __init__(self, vocabulary: Vocabulary, vectors: Vectors) -> None:
        self._vocabulary, self._vectors = vocabulary, vectors
        self._by_dimension: Vectors | None = None
        self._scanned = 0

    def index(self) -> None:
        """List each dimension's terms, which makes `with_all` quick. It does this itself once it has been used much."""
        from scipy.sparse import csr_array

        starts, ids, weights = self._vectors
        shape = (len(self._vocabulary),) * 2
        with _INDEXING:
            if not self._by_dimension:
                turned = csr_array((weights, ids.view(np.int32), starts.astype(np.int32)), shape).tocsc()
                self._by_dimension = Vectors(turned.indptr, turned.indices, turned.data)

    def vector(self, term: int) -> Sparse:
        starts, ids, weights = self._vectors
        own = slice(starts[term], starts[term + 1])
        return Sparse(ids[own], weights[own] / SCALE)

    def shares(self, overlap: Overlap, metric: VectorMetric) -> Array:
        """What each shared dimension adds to the score. For the cosine, that is before dividing by the lengths."""
        if metric == "weighted":
            return np.asarray(self._words[overlap.ids] * np.minimum(overlap.ours, overlap.theirs))
        return np.ones(len(overlap.ids)) if metric == "shared" else np.asarray(overlap.ours * overlap.theirs)

    def between(self, one: Sparse, other: Sparse, metric: VectorMetric, overlap: Overlap | None = None) -> float:
        """Give their overlap if it is at hand: finding it is most of the work."""
        total = self.shares(overlap or Overlap.of(one, other), metric).sum()
        if metric == "cosine" and total:
            total /= np.linalg.norm(one.weights) * np.linalg.norm(other.weights)
        return float(total)

    def with_all(self, query: Sparse, metric: VectorMetric) -> Array:
        """The score with every term, by id."""
        if not self._by_dimension and self._scanned > _WORTH_AN_INDEX:
            self.index()
        if self._by_dimension:
            own = Sparse(query.ids.astype(np.int64), query.weights.astype(float))
            totals = _totals(*self._by_dimension, own, self._words, get_args(VectorMetric).index(metric))
        else:
            self._scanned += len(self._vectors.ids)
            terms, overlap = self._overlaps(query)
            totals = np.bincount(terms, self.shares(overlap, metric), len(self._vocabulary)).astype(float, copy=False)
        if metric == "cosine" and len(query.ids):
            totals /= self._lengths * np.linalg.norm(query.weights)
        return totals

    def _overlaps(self, query: Sparse) -> tuple[Array, Overlap]:
        """Each place where a term's vector has one of the query's dimensions: that term, and the overlap."""
        starts, dimensions, weights = self._vectors
        dense = np.zeros(len(self._vocabulary))
        dense[query.ids] = query.weights
        places = np.flatnonzero((dense > 0)[dimensions])
        ids = dimensions[places]
        return np.searchsorted(starts, places, side="right") - 1, Overlap(ids, dense[ids], weights[places] / SCALE)

    @cached_property
    def _words(self) -> Array:
        return np.array([term.count(" ") + 1 for term in self._vocabulary.terms], np.uint8)

    @cached_property
    def _lengths(self) -> Array:
        starts, _, weights = self._vectors
        lengths = np.ones(len(self._vocabulary))
        if len(filled := np.flatnonzero(np.diff(starts))):
            squares = np.square(weights, dtype=np.uint32)
            lengths[filled] = np.sqrt(np.add.reduceat(squares, starts[filled], dtype=np.int64)) / SCALE
        return lengths


@kernel
def _totals(starts: Array, terms: Array, weights: Array, query: Sparse, words: Array, metric: int) -> Array:
    """The sum of `Similarity.shares` for every term, from each dimension's list of terms."""
    totals = np.zeros(len(words))
    for dimension, ours in zip(query.ids, query.weights):  # noqa: B905
        for at in range(starts[dimension], starts[dimension + 1]):
            theirs = weights[at] / SCALE
            if metric == _WEIGHTED:
                totals[terms[at]] += words[dimension] * min(ours, theirs)
            else:
                totals[terms[at]] += 1 if metric == _SHARED else ours * theirs
    return totals

"""Scoring one term after another by every metric."""

import threading

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.model.similarity import Overlap, Similarity, Sparse
from glassvec.model.vectors import SCALE, Vectors
from glassvec.model.vocabulary import Vocabulary


class _Last(threading.local):
    query: bytes | None = None
    size = 0
    numbers, values = np.empty((2, 0), np.intp), np.empty((2, 0))


class ReusedOverlaps(Similarity):
    """Finding a query's overlaps is most of the work. Each thread does it once a query, in memory that it keeps."""

    def __init__(self, vocabulary: Vocabulary, vectors: Vectors) -> None:
        super().__init__(vocabulary, vectors)
        self.index()
        self._last = _Last()

    def _overlaps(self, query: Sparse) -> tuple[Array, Overlap]:
        last, index = self._last, self._by_dimension
        assert index is not None
        if (key := query.ids.tobytes() + query.weights.tobytes()) != last.query:
            last.query, last.size = key, int((index.starts[query.ids + 1] - index.starts[query.ids]).sum())
            if last.size > last.numbers.shape[1]:
                last.numbers, last.values = np.empty((2, last.size), np.intp), np.empty((2, last.size))
            _gather(*index, *query, last.numbers, last.values)
        terms, ids = last.numbers[:, : last.size]
        return terms, Overlap(ids, *last.values[:, : last.size])


@kernel
def _gather(
    starts: Array, terms: Array, weights: Array, ids: Array, ours: Array, numbers: Array, values: Array
) -> None:
    end = 0
    for index in range(len(ids)):
        listed = slice(starts[ids[index]], starts[ids[index] + 1])
        their_terms, theirs = terms[listed], weights[listed]
        first, end = end, end + len(theirs)
        numbers[1, first:end], values[0, first:end] = ids[index], ours[index]
        terms_out, theirs_out = numbers[0, first:end], values[1, first:end]
        for at in range(len(theirs)):
            terms_out[at], theirs_out[at] = their_terms[at], theirs[at] / SCALE

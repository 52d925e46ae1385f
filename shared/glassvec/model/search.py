"""The `search` vector: an article's own terms, and the terms that their vectors agree on."""

import numpy as np

from glassvec.arrays import Array
from glassvec.model.vectors import SCALE, Ranker, Vectors
from glassvec.model.vocabulary import TermCounts

_ROWS = 128


class Searcher:
    def __init__(self, articles: int, frequencies: Array, terms: Vectors, ranker: Ranker) -> None:
        from scipy import sparse  # Slow to import.

        self._rarities, self._ranker = 1 + np.log((1 + articles) / (1 + frequencies)), ranker
        self._neighbours = sparse.csr_array(_unit(terms, SCALE)[::-1], shape=(len(frequencies),) * 2)

    def vectors(self, found: TermCounts) -> Vectors:
        from scipy import sparse

        weights = (1 + np.log(found.counts @ [2, 1])) * self._rarities[found.ids]
        fixed = _unit(Vectors(found.starts, found.ids, np.rint(weights * SCALE)), SCALE)
        own = sparse.csr_array(fixed[::-1], shape=(len(found.starts) - 1, len(self._rarities)))
        parts = []
        for first in range(0, own.shape[0] or 1, _ROWS):
            some = own[first : first + _ROWS]
            near = some @ self._neighbours
            near.data = _unit(Vectors(near.indptr, near.indices, near.data), SCALE**2).weights
            both = 2 * SCALE * some + near
            uncut = Vectors(both.indptr.astype(np.int64), both.indices.astype(np.uint32), both.data.astype(np.uint32))
            parts.append(self._ranker.strongest(uncut))
        kept = Vectors.concatenate(parts)
        return kept._replace(weights=(kept.weights / _lengths(kept)).astype(np.float32))


def _lengths(vectors: Vectors) -> Array:
    """For each weight, the length of its vector. Sums that wrap around still differ by the right amount."""
    squares = np.concatenate([[0], np.cumsum(vectors.weights.astype(np.int64) ** 2)])
    return np.repeat(np.sqrt(np.diff(squares[vectors.starts])), np.diff(vectors.starts))


def _unit(vectors: Vectors, scale: int) -> Vectors:
    return vectors._replace(weights=np.rint(vectors.weights / _lengths(vectors) * scale).astype(np.int64))

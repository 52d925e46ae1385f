"""The `network` metric: the cosine of two terms' surroundings in the network that the term vectors form.

A term vector keeps 300 neighbours, and a rare term has far fewer, so related terms often share none. Here a link
counts at both of its ends, a term is its own neighbour, the strongest neighbours bring theirs, and a word borrows
from the words of its stem. The constants were chosen on EHR-RelB and Bio-SimLex.
"""

from functools import cached_property

import numpy as np
import Stemmer
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from glassvec.arrays import Array, indexes_of, starts_of
from glassvec.compiled import LINE, inlined, kernel, prefetch
from glassvec.model.vectors import SCALE, Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.parallel import THREADS, in_threads

POWER = 3
"""Of a link's weight, so that a few strong links outweigh many weak ones."""
OWN, SECOND_STEP = 0.5, 0.4
"""The weights of the term itself and of its neighbours' neighbours, where its neighbours have 1."""
FAINT = 0.01
"""A link is dropped if it is less than this much of the length at both its ends. Two in five are."""
STRONGEST = 20
"""How many links are followed in each of two steps."""
RARITY = 1.5
"""The power of the idf with which the parts of a phrase count."""
_ROWS_AHEAD, _ENTRIES_AHEAD = 3, 256

_Rows = tuple[Array, Array, Array]
_Model = tuple[Vectors, Array]
"""With its frequencies."""


class Network:
    def __init__(self, vocabulary: Vocabulary, articles: int, full: _Model, basic: _Model) -> None:
        """A word has its vector in the basic model, which counts it inside phrases too."""
        size, words = len(vocabulary), np.flatnonzero(basic[1])
        rows, frequencies = np.arange(size), full[1].astype(float)
        rows[words], frequencies[words] = size + words, basic[1][words]
        vectors = vstack([_matrix(model[0], size) for model in (full, basic)], "csr")[rows]
        self._strongest = _heads(vectors)
        self._links = _powered(vectors.maximum(vectors.T.tocsr()))
        self._scales = _inverse_lengths(self._links)
        _zero_faint(_rows(self._links), self._scales)
        self._links.eliminate_zeros()
        self._parts = _parts(vocabulary, frequencies, articles)

    def between(self, one: list[int], other: list[int]) -> float:
        return float(np.einsum("i,i", self._surroundings(one), self._surroundings(other)))

    def with_all(self, query: list[int]) -> Array:
        """The score with every term, by id. Surroundings are linear in the parts, so no other term's are made."""
        ours = self._surroundings(query)
        reached = np.flatnonzero(ours > 0)
        first = _spread(_rows(self._links), ours, reached) * self._scales  # The links are symmetric.
        second = _times(_rows(self._strongest), _spread(self._backwards, ours, reached))
        return np.asarray(self._parts @ (OWN * ours + first + SECOND_STEP * second) / self._lengths)

    def _surroundings(self, query: list[int]) -> Array:
        """Dense, and of unit length."""
        sums, touched = np.zeros(len(self._scales)), np.empty(len(self._scales) + 1, np.uint32)
        found = touched[: _gather(np.array(query, np.int64), *self._arrays, sums, touched)]
        sums[found] /= np.sqrt(np.square(sums[found]).sum())
        return sums

    @property
    def _arrays(self) -> tuple[_Rows, _Rows, Array, _Rows]:
        return _rows(self._parts), _rows(self._links), self._scales, _rows(self._strongest)

    @cached_property
    def _backwards(self) -> _Rows:
        return _rows(self._strongest.T.tocsr())

    @cached_property
    def _lengths(self) -> Array:
        parts = np.array_split(np.arange(len(self._scales)), 8 * THREADS)
        return np.concatenate(list(in_threads(lambda terms: _lengths_of(terms, *self._arrays), parts)))


def _matrix(vectors: Vectors, size: int) -> csr_array:
    starts, ids, weights = vectors
    return csr_array((weights, ids.view(np.int32), starts.astype(np.int32)), (len(starts) - 1, size))


def _powered(matrix: csr_array) -> csr_array:
    powers = ((np.arange(1 << 16) / SCALE) ** POWER).astype(np.float32)
    return csr_array((powers[matrix.data], matrix.indices, matrix.indptr), matrix.shape)


def _heads(vectors: csr_array) -> csr_array:
    """The first dimensions of each vector, at unit length."""
    sizes = np.minimum(np.diff(vectors.indptr), STRONGEST)
    starts = starts_of(sizes).astype(np.int32)
    places = indexes_of(vectors.indptr[:-1], sizes)
    heads = _powered(csr_array((vectors.data[places], vectors.indices[places], starts), vectors.shape))
    heads.data *= _inverse_lengths(heads).repeat(sizes)
    return heads


def _inverse_lengths(matrix: csr_array) -> Array:
    squares = _squares(_rows(matrix))
    return np.asarray(np.where(squares, squares, 1) ** -0.5)


def _parts(vocabulary: Vocabulary, frequencies: Array, articles: int) -> csr_array:
    """What each term stands for: itself and, if it is a phrase, its words; each again shared out over its stem."""
    size, ids = len(vocabulary), vocabulary.ids
    inside = [(n, ids[word]) for term, n in ids.items() if " " in term for word in term.split() if word in ids]
    words = csr_array((np.ones(len(inside)), np.array(inside, np.int32).reshape(-1, 2).T), (size, size))
    stems = _stems(vocabulary.terms)
    family = csr_array((np.ones(size), stems, np.arange(size + 1)))
    votes = np.sqrt(np.maximum(frequencies, 1))
    shares = diags_array(1 / np.bincount(stems, votes)[stems]) @ family @ family.T @ diags_array(votes)
    rarity = np.log1p(articles / np.maximum(np.bincount(stems, frequencies)[stems], 1)) ** RARITY
    return csr_array((eye_array(size) + words) @ diags_array(rarity) @ (eye_array(size) + shares))


def _stems(terms: list[str]) -> Array:
    """A number for each term, which the words of one stem share."""
    stem = Stemmer.Stemmer("english", 0).stemWord
    numbers: dict[str | int, int] = {}
    keys = (stem(term) if term.isalpha() and term.islower() else own for own, term in enumerate(terms))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def _rows(matrix: csr_array) -> _Rows:
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data


@inlined
def _add(matrix: _Rows, row: int, weight: float, sums: Array, touched: Array, total: int) -> int:
    starts, ids, weights = matrix
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        term = np.uint32(ids[at])
        before = sums[term]
        sums[term] = before + weight * weights[at]
        touched[np.uint64(total)] = term
        total += before == 0
    return total


@kernel
def _gather(
    query: Array, parts: _Rows, links: _Rows, scales: Array, strongest: _Rows, sums: Array, touched: Array
) -> int:
    """Add the query's surroundings to `sums`, list the terms in them in `touched`, and count those."""
    total = 0
    for term in query:
        for at in range(parts[0][term], parts[0][term + 1]):
            part, weight = parts[1][at], parts[2][at]
            touched[total] = part
            total += sums[part] == 0
            sums[part] += OWN * weight
            total = _add(links, part, weight * scales[part], sums, touched, total)
            for link in range(strongest[0][part], strongest[0][part + 1]):
                total = _add(
                    strongest, strongest[1][link], SECOND_STEP * weight * strongest[2][link], sums, touched, total
                )
    return total


@kernel
def _lengths_of(terms: Array, parts: _Rows, links: _Rows, scales: Array, strongest: _Rows) -> Array:
    squares, sums, touched = np.zeros(len(terms)), np.zeros(len(scales)), np.empty(len(scales) + 1, np.uint32)
    for place in range(len(terms)):
        square = 0.0
        for other in touched[: _gather(terms[place : place + 1], parts, links, scales, strongest, sums, touched)]:
            square += sums[other] ** 2
            sums[other] = 0
        squares[place] = square
    return np.sqrt(squares)


@kernel
def _spread(matrix: _Rows, vector: Array, rows: Array) -> Array:
    """`vector @ matrix`, given the rows where the vector is not 0."""
    starts, ids, weights = matrix
    sums = np.zeros(len(vector))
    for place, row in enumerate(rows):
        soon = rows[min(place + _ROWS_AHEAD, len(rows) - 1)]
        for ahead in range(starts[soon], min(starts[soon + 1], starts[soon] + _ENTRIES_AHEAD), LINE):
            prefetch(ids, ahead)
            prefetch(weights, ahead)
        weight = vector[row]
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            sums[np.uint32(ids[at])] += weight * weights[at]
    return sums


@kernel
def _times(matrix: _Rows, vector: Array) -> Array:
    """`matrix @ vector`, for which SciPy would first copy the weights to double precision."""
    starts, ids, weights = matrix
    sums = np.empty(len(starts) - 1)
    for row in range(len(sums)):
        total = 0.0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += vector[np.uint32(ids[at])] * weights[at]
        sums[row] = total
    return sums


@kernel
def _zero_faint(links: _Rows, scales: Array) -> None:
    starts, ids, weights = links
    for row in range(len(scales)):
        for at in range(starts[row], starts[row + 1]):
            weights[at] *= weights[at] * max(scales[row], scales[ids[at]]) >= FAINT


@kernel
def _squares(matrix: _Rows) -> Array:
    starts, _, weights = matrix
    sums = np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        for weight in weights[starts[row] : starts[row + 1]]:
            sums[row] += float(weight) ** 2
    return sums

"""What an article is about, as a short vector of integers that can be summed in any order.

A term's direction is its term vector, hashed down to `WIDTH` dimensions. An article's context is the sum
of its terms' directions, so two articles on one subject are close even when they share no word.
"""

import math

import numpy as np
import xxhash

from glassvec.arrays import Array
from glassvec.compiled import LINE, kernel, prefetch
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import TermSets

WIDTH = 128
UNIT = 127
"""The length of an article's context."""
_AHEAD = 8


def term_directions(terms: list[str], frequencies: Array, vectors: Vectors, articles: int) -> Array:
    """By id. Rare terms weigh more, and the corpus as a whole sums to about nothing."""
    hashes = np.array([xxhash.xxh32_intdigest(term.encode()) for term in terms], np.int64)
    return _directions(*vectors, (hashes % (2 * WIDTH)).astype(np.uint8), frequencies, articles)


def article_contexts(articles: TermSets, directions: Array) -> Array:
    """A row for each article. One with no term gets zeros."""
    return _contexts(*articles, directions)


@kernel
def _directions(starts: Array, ids: Array, weights: Array, slots: Array, frequencies: Array, articles: int) -> Array:
    directions = np.zeros((len(slots), WIDTH), np.int16)
    total = np.zeros(WIDTH, np.int64)
    for term in np.flatnonzero(frequencies):
        sums = np.zeros(2 * WIDTH, np.int64)  # The second half counts as negative.
        for at in range(starts[term], starts[term + 1]):
            sums[slots[ids[at]]] += weights[at]
        hashed = sums[:WIDTH] - sums[WIDTH:]
        scale = UNIT * math.log(articles / frequencies[term]) / math.sqrt(max((hashed * hashed).sum(), 1))
        for place in range(WIDTH):
            directions[term, place] = np.rint(hashed[place] * scale)
            total[place] += directions[term, place] * frequencies[term]
    directions -= np.rint(total / max(frequencies.sum(), 1)).astype(np.int16)
    return directions


@kernel
def _contexts(starts: Array, ids: Array, directions: Array) -> Array:
    contexts = np.zeros((len(starts) - 1, WIDTH), np.int8)
    sums, width, flat = np.empty(WIDTH, np.int32), np.uint64(directions.shape[1]), directions.reshape(-1)
    for article in range(len(contexts)):
        if starts[article] == starts[article + 1]:
            continue
        sums[:] = 0
        end = starts[article + 1]
        fours = end - (end - starts[article]) % 4
        for at in range(starts[article], fours, 4):  # Four rows to each pass over the sums.
            for ahead in range(at + _AHEAD, min(at + _AHEAD + 4, len(ids))):
                for line in range(0, WIDTH + 1, 2 * LINE):
                    prefetch(flat, np.int64(ids[ahead]) * WIDTH + line)
            a, b, c, d = ids[at], ids[at + 1], ids[at + 2], ids[at + 3]
            for place in range(width):
                # No direction reaches a quarter of what 16 bits hold.
                four = directions[a, place] + directions[b, place] + directions[c, place] + directions[d, place]
                sums[place] += np.int16(four)
        for at in range(fours, end):
            term = ids[at]
            for place in range(width):
                sums[place] += directions[term, place]
        squares = np.int64(0)
        for place in range(WIDTH):
            squares += np.int64(sums[place]) * sums[place]
        scale = UNIT / math.sqrt(np.maximum(squares, 1))
        for place in range(WIDTH):
            contexts[article, place] = np.rint(sums[place] * scale)
    return contexts

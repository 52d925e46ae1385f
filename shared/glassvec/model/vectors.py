"""Keeping the strongest dimensions, and article vectors from term vectors.

Weights are logarithms of odds ratios in fixed point, so that sums are exact in any order.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import LINE, kernel, prefetch, trailing_zeros
from glassvec.model.vocabulary import TermSets

SCALE = 4096
"""A stored weight of `SCALE` means 1."""
_BUCKET_BITS = 10
_LAST_PLACE = 0xFFFFFFFF


class Vectors(NamedTuple):
    """Vector i has the dimensions `ids[starts[i]:starts[i + 1]]`, strongest first."""

    starts: Array
    ids: Array
    weights: Array

    @classmethod
    def concatenate(cls, parts: Sequence["Vectors"]) -> "Vectors":
        starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
        return cls(starts, np.concatenate([p.ids for p in parts]), np.concatenate([p.weights for p in parts]))


class Ranker:
    """Keeps the strongest dimensions. Among equals, the term that comes first alphabetically wins."""

    def __init__(self, alphabetical: Array, dimensions: int) -> None:
        self._alphabetical, self._dimensions = alphabetical, dimensions
        self._tie_breaks = np.empty(len(alphabetical), np.uint64)
        self._tie_breaks[alphabetical] = _LAST_PLACE - np.arange(len(alphabetical))

    def article_vectors(self, articles: TermSets, terms: Vectors) -> Vectors:
        return self.ranked(_sum_vectors, *articles, *terms)

    def ranked(self, fill: Callable[..., None], starts: Array, *arguments: Array) -> Vectors:
        """Run a kernel that calls `keep_strongest` for each row. Its last arguments are the tie-breaks and the keys."""
        keys = np.zeros((len(starts) - 1, self._dimensions), np.uint64)
        fill(starts, *arguments, self._tie_breaks, keys)
        return Vectors(*self._in_order(keys))

    def _in_order(self, keys: Array) -> tuple[Array, Array, Array]:
        keys.sort()
        return _unpack(keys, self._alphabetical)


@kernel
def _unpack(keys: Array, alphabetical: Array) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(keys) + 1, np.int64)
    ids, scores = np.empty(keys.size, np.uint32), np.empty(keys.size, np.uint32)
    total = 0
    for row in range(len(keys)):
        for key in keys[row, ::-1]:
            if key:
                ids[total], scores[total] = alphabetical[_LAST_PLACE - np.uint32(key)], key >> np.uint64(32)
                total += 1
        starts[row + 1] = total
    return starts, ids[:total], scores[:total]


@kernel
def keep_strongest(ids: Array, scores: Array, tie_breaks: Array, kept: Array, spare: Array) -> None:
    """Fill `kept` with the highest keys (score, then tie-break), in no order.

    A histogram of the scores finds the bucket in which the cut falls, and only that bucket is sorted.
    """
    low, high = np.uint32(_LAST_PLACE), np.uint32(0)
    for index in range(len(scores)):
        low, high = min(low, scores[index]), max(high, scores[index])
    least = most = 0  # Scores from `most` up are certain, and those from `least` to there compete.
    if len(scores) > len(kept):
        shift = 0
        while (high - low) >> shift + _BUCKET_BITS:
            shift += 1
        buckets = np.zeros(1 << _BUCKET_BITS, np.int32)
        for score in scores:
            buckets[np.uint64((score - low) >> shift)] += 1
        cut, above = len(buckets), 0
        while above < len(kept):
            cut -= 1
            above += buckets[cut]
        least, most = int(low) + (cut << shift), int(low) + (cut + 1 << shift)
    certain = competing = 0
    for index in range(len(scores)):
        if scores[index] >= least:
            key = np.uint64(scores[index]) << np.uint64(32) | tie_breaks[ids[index]]
            if scores[index] >= most:
                kept[certain] = key
                certain += 1
            else:
                spare[competing] = key
                competing += 1
    if competing:
        spare[:competing].sort()
        for index in range(len(kept) - certain):
            kept[certain + index] = spare[competing - 1 - index]


@kernel
def _sum_vectors(
    article_starts: Array,
    article_terms: Array,
    starts: Array,
    dimensions: Array,
    weights: Array,
    tie_breaks: Array,
    keys: Array,
) -> None:
    lanes = 64 * (keys.shape[1] // 16 + 1)
    size = (len(tie_breaks) // lanes + 1) * lanes
    sums, scores = np.zeros(size, np.uint32), np.empty(size, np.uint32)
    ids, spare = np.empty(size, np.uint32), np.empty(size, np.uint64)
    maxima, is_high = np.empty(lanes, np.uint32), np.empty(size, np.uint8)
    eights = is_high.view(np.uint64)
    for article in range(len(keys)):
        if article_starts[article] == article_starts[article + 1]:
            continue
        for index in range(article_starts[article], article_starts[article + 1]):
            term, coming = article_terms[index], article_terms[min(index + 1, len(article_terms) - 1)]
            for ahead in range(starts[coming], starts[coming + 1], LINE):
                prefetch(dimensions, ahead)
                prefetch(weights, ahead)
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                sums[dimensions[at]] += weights[at]
        # With vector instructions, passes over all the sums cost less than noting which were touched.
        least, total = _floor(sums, maxima, keys.shape[1]), 0
        for dimension in range(size):
            is_high[dimension] = sums[dimension] >= least
        for eight in range(len(eights)):
            bits = eights[eight]
            while bits:
                ids[total] = 8 * eight + np.int64(trailing_zeros(bits)) // 8
                scores[total] = sums[ids[total]]
                bits, total = bits & bits - np.uint64(1), total + 1
        for dimension in range(size):
            sums[dimension] = 0
        keep_strongest(ids[:total], scores[:total], tie_breaks, keys[article], spare)


@kernel
def _floor(sums: Array, maxima: Array, wanted: int) -> np.uint32:
    """A value that the `wanted` highest sums reach, and few others: the `wanted`th highest of the lanes' maxima."""
    for lane in range(len(maxima)):
        maxima[lane] = 0
    for first in range(0, len(sums), len(maxima)):
        for lane in range(len(maxima)):
            maxima[lane] = max(maxima[lane], sums[np.uint64(first) + np.uint64(lane)])
    floor = np.uint32(0)
    for bit in range(31, -1, -1):
        trial, reached = np.uint32(floor | 1 << bit), np.uint32(0)
        for lane in range(len(maxima)):
            reached = np.uint32(reached + np.uint32(maxima[lane] >= trial))
        if reached >= wanted:
            floor = trial
    return floor if floor else np.uint32(1)

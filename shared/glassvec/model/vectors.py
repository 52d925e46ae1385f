"""Sparse vectors, and keeping their strongest dimensions.

Weights are logarithms of odds ratios in fixed point, so that sums are exact in any order.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import kernel

SCALE = 4096
"""A stored weight of `SCALE` means 1."""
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
        self._tie_breaks = np.empty(len(alphabetical), np.uint32)
        self._tie_breaks[alphabetical] = _LAST_PLACE - np.arange(len(alphabetical))

    def ranked(self, fill: Callable[..., None], starts: Array, *arguments: Array | float) -> Vectors:
        """Run a kernel that calls `keep_strongest` for each row. Its last arguments are the tie-breaks and the keys."""
        keys = np.zeros((len(starts) - 1, self._dimensions), np.uint64)
        fill(starts, *arguments, self._tie_breaks, keys)
        keys.sort()
        ids, scores = np.empty((2, keys.size), np.uint32)  # NumPy, unlike numba, asks for huge pages.
        starts = _unpack(keys, self._alphabetical, ids, scores)
        return Vectors(starts, ids[: starts[-1]], scores[: starts[-1]])


@kernel
def _unpack(keys: Array, alphabetical: Array, ids: Array, scores: Array) -> Array:
    starts = np.zeros(len(keys) + 1, np.int64)
    total = np.uint64(0)
    for row in range(len(keys)):
        for key in keys[row, ::-1]:
            if key:
                ids[total], scores[total] = alphabetical[np.uint32(_LAST_PLACE - key)], key >> np.uint64(32)
                total += np.uint64(1)
        starts[row + 1] = total
    return starts


@kernel
def keep_strongest(ids: Array, scores: Array, tie_breaks: Array, kept: Array, spare: Array) -> None:
    """Fill `kept` with the highest keys (score, then tie-break), in no order. It overwrites the ids and scores."""
    for index in range(strongest_first(ids, scores, tie_breaks, len(kept), spare)):
        kept[index] = np.uint64(scores[index]) << np.uint64(32) | tie_breaks[ids[index]]


@kernel
def strongest_first(ids: Array, scores: Array, tie_breaks: Array, wanted: int, spare: Array) -> int:
    """Move up to `wanted` of the strongest ids and their scores to the front. Gives how many there are."""
    total = len(scores)
    for most in (2 * wanted, wanted):  # The last steps to the cut then read few scores.
        if total > most:
            total = _narrow(ids, scores, scores[:total], wanted, most)
    if total > wanted:
        tied, ranks = scores[:total].min(), spare.view(np.uint32)[:total]
        for index in range(total):
            ranks[index] = tie_breaks[ids[index]] if scores[index] == tied else _LAST_PLACE
        total = _narrow(ids, scores, ranks, wanted, wanted)
    return total


@kernel
def _narrow(ids: Array, scores: Array, ranks: Array, wanted: int, most: int) -> int:
    least, total = floor_of(ranks, wanted, most), np.uint64(0)
    for index in range(len(ranks)):
        is_kept = ranks[index] >= least
        ids[total], scores[total] = ids[index], scores[index]
        total += np.uint64(is_kept)
    return np.int64(total)  # type: ignore[return-value]


@kernel
def floor_of(values: Array, wanted: int, most: int) -> np.uint32:
    """A floor that `wanted` to `most` of the 32-bit values reach, or more where they tie at it. For too few, 0.

    It bisects. With vector instructions, a dozen counts cost less than one histogram.
    """
    low, high = np.uint32(_LAST_PLACE if len(values) >= wanted else 0), np.uint32(0)
    for index in range(len(values)):
        low, high = min(low, values[index]), max(high, values[index])
    while low < high:
        trial, reached = np.uint32(high - (high - low >> np.uint32(1))), np.uint32(0)
        for index in range(len(values)):
            reached = np.uint32(reached + np.uint32(values[index] >= trial))
        if reached < wanted:
            high = np.uint32(trial - 1)
        elif reached > most:
            low = trial
        else:
            return trial
    return low

"""Consecutive rows of the co-occurrence matrix, and their packed form."""

from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, Arrays, from_planes, to_planes
from glassvec.compiled import kernel

_LARGE_GAP, _LARGE_COUNT = 127, 255
_BLOCK_PAIRS = 3_000_000
_PAIRS_PER_ARTICLE = 50


class Block(NamedTuple):
    """Whole rows of the symmetric matrix, without the diagonal and without zeros."""

    first: int
    starts: Array
    """Term `first + i` has the entries `starts[i]:starts[i + 1]`."""
    columns: Array
    """Ascending in each row."""
    counts: Array

    @classmethod
    def empty(cls, first: int) -> "Block":
        return cls(first, np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.int32))

    def rows(self, first: int, end: int) -> "Block":
        """The rows `first:end`. Those past this block's last row are empty."""
        starts = self.starts.take(np.arange(first, end + 1) - self.first, mode="clip")
        entries = slice(starts[0], starts[-1])
        return Block(first, starts - starts[0], self.columns[entries], self.counts[entries])

    def to_arrays(self) -> Arrays:
        """A byte for each gap between columns, a byte for each count over 1, and a list of what did not fit.

        The lowest bit of a gap's byte says whether it has a count. Runs of ones would make zstd twice as slow.
        """
        gaps, counts, large = _narrow(self.starts, self.columns, self.counts)
        return {
            "first": np.array(self.first),
            "starts": self.starts,
            "gaps": gaps,
            "counts": counts,
            "large": to_planes(large),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Block":
        starts, large = arrays["starts"], from_planes(arrays["large"])
        return cls(int(arrays["first"]), starts, *_widen(starts, arrays["gaps"], arrays["counts"], large))


def block_edges(frequencies: Array, before: list[int]) -> list[int]:
    """The first row of each block. Earlier edges stay, so that every block comes from a single older one.

    A block is halved when an estimate of its entries passes the limit, which keeps it near 1 MB packed.
    """
    sizes = np.minimum(frequencies * _PAIRS_PER_ARTICLE, np.count_nonzero(frequencies))
    running = np.concatenate([[0], np.cumsum(sizes)])

    def halved(first: int, end: int) -> list[int]:
        if running[end] - running[first] <= _BLOCK_PAIRS or end - first < 2:
            return [first]
        middle = int(np.searchsorted(running, (running[first] + running[end]) // 2).clip(first + 1, end - 1))
        return halved(first, middle) + halved(middle, end)

    edges = [*(before or [0]), len(frequencies)]
    return [edge for index in range(len(edges) - 1) for edge in halved(edges[index], edges[index + 1])]


@kernel
def _narrow(starts: Array, columns: Array, counts: Array) -> tuple[Array, Array, Array]:
    """The counts end in a spare byte, which saves both kernels a branch."""
    gaps, small_counts = np.empty(len(columns), np.uint8), np.empty(len(columns) + 1, np.uint8)
    large = np.empty(2 * len(columns), np.uint32)
    repeated = listed = np.uint64(0)
    for row in range(len(starts) - 1):
        previous = 0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, count = columns[at], counts[at]
            gap, previous = column - previous, column
            gaps[at], small_counts[repeated] = min(gap, _LARGE_GAP) << 1 | (count > 1), min(count, _LARGE_COUNT)
            repeated += np.uint64(count > 1)
            if gap >= _LARGE_GAP:
                large[listed], listed = gap, listed + np.uint64(1)
            if count >= _LARGE_COUNT:
                large[listed], listed = count, listed + np.uint64(1)
    small_counts[repeated] = 0
    return gaps, small_counts[: np.int64(repeated) + 1], large[:listed]


@kernel
def _widen(starts: Array, gaps: Array, small_counts: Array, large: Array) -> tuple[Array, Array]:
    columns, counts = np.empty(len(gaps), np.uint32), np.empty(len(gaps), np.int32)
    repeated = listed = np.uint64(0)
    for row in range(len(starts) - 1):
        column = np.int64(0)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            gap, has_count = np.int64(gaps[at] >> 1), np.int64(gaps[at] & 1)
            count = 1 + has_count * (np.int64(small_counts[repeated]) - 1)
            repeated += np.uint64(has_count)
            if gap == _LARGE_GAP:
                gap, listed = np.int64(large[listed]), listed + np.uint64(1)
            if count == _LARGE_COUNT:
                count, listed = np.int64(large[listed]), listed + np.uint64(1)
            column += gap
            columns[at], counts[at] = column, count
    return columns, counts

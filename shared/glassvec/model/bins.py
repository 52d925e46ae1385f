"""How often two terms are expected together, given how frequent each is.

The paper sorts all pairs by the geometric mean of their frequencies and averages bins of 500. Here the
product of the frequencies, cut to 11 significant bits, picks a cell of a histogram. The histograms of
blocks add up.
"""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import float_bits, inlined, kernel
from glassvec.model.blocks import Block

_FRACTION_BITS = 10
CELLS = 64 << _FRACTION_BITS


@inlined
def cell_of(product: float) -> np.uint64:
    return np.uint64((float_bits(product) >> 52 - _FRACTION_BITS) - (1023 << _FRACTION_BITS) & CELLS - 1)


def empty_histogram() -> Array:
    """For each cell, the number of co-occurring pairs and the sum of their counts."""
    return np.zeros((CELLS, 2), np.int64)


def add_to_histogram(histogram: Array, block: Block, frequencies: Array) -> None:
    _tally(histogram, *block, frequencies.astype(np.float64))


def expected_counts(histogram: Array, bin_size: int, *, smooth: bool) -> Array:
    """The expected count of a pair in each cell.

    Plain bins give their average to all their cells. Smoothing draws a rising curve through the bins, so that
    a pair's odds ratio does not jump when new articles move the edges of its bin.
    """
    cells = np.flatnonzero(histogram[:, 0])
    if not len(cells):
        return np.ones(CELLS)
    pairs, counts = histogram[cells].T
    firsts = _bin_starts(pairs, bin_size)
    sizes, totals = np.add.reduceat(pairs, firsts), np.add.reduceat(counts, firsts)
    if not smooth:
        return np.asarray((totals / sizes)[np.searchsorted(cells[firsts[1:]], np.arange(CELLS), side="right")])
    centres = np.add.reduceat(pairs * cells, firsts) / sizes
    return np.asarray(np.interp(np.arange(CELLS), centres, _rising(totals, sizes)))


def _bin_starts(pairs: Array, bin_size: int) -> Array:
    """A bin ends with the cell that fills it. What is left at the top joins the last bin."""
    firsts, held = [0], 0
    for index, size in enumerate(pairs.tolist(), 1):
        held += size
        if held >= bin_size:
            firsts.append(index)
            held = 0
    return np.array(firsts[:-1] or [0])


def _rising(totals: Array, sizes: Array) -> Array:
    """The bins' averages after pooling any that fall: isotonic regression, exact, and quicker than importing SciPy."""
    pools: list[tuple[int, int, int]] = []
    for total, size in zip(totals.tolist(), sizes.tolist(), strict=True):
        bins = 1
        while pools and pools[-1][0] * size >= total * pools[-1][1]:
            more_total, more_size, more_bins = pools.pop()
            total, size, bins = total + more_total, size + more_size, bins + more_bins
        pools.append((total, size, bins))
    return np.repeat([total / size for total, size, _ in pools], [bins for *_, bins in pools])


@kernel
def _tally(histogram: Array, first: int, starts: Array, columns: Array, counts: Array, frequencies: Array) -> None:
    for row in range(len(starts) - 1):
        frequency = frequencies[first + row]
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            if columns[at] > first + row:  # Each pair once: the rest of the row is in the columns' own rows.
                break
            cell = cell_of(frequency * frequencies[columns[at]])
            histogram[cell, 0] += 1
            histogram[cell, 1] += counts[at]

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
    sizes = np.add.reduceat(pairs, firsts)
    averages = np.add.reduceat(counts, firsts) / sizes
    if not smooth:
        return np.asarray(averages[np.searchsorted(cells[firsts[1:]], np.arange(CELLS), side="right")])
    from scipy.optimize import isotonic_regression  # Slow to import, and only the refresher needs it.

    centres = np.add.reduceat(pairs * cells, firsts) / sizes
    return np.asarray(np.interp(np.arange(CELLS), centres, isotonic_regression(averages, weights=sizes).x))


def _bin_starts(pairs: Array, bin_size: int) -> Array:
    """A bin ends with the cell that fills it. What is left at the top joins the last bin."""
    firsts, held = [0], 0
    for index, size in enumerate(pairs.tolist(), 1):
        held += size
        if held >= bin_size:
            firsts.append(index)
            held = 0
    return np.array(firsts[:-1] or [0])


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

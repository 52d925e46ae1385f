"""Term vectors from the counters."""

from collections.abc import Callable

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.compiled import kernel
from glassvec.model.bins import cell_of
from glassvec.model.blocks import Block
from glassvec.model.settings import MIN_ODDS, MIN_PHRASE_ODDS
from glassvec.model.stored import vector_names
from glassvec.model.vectors import SCALE, Ranker, Vectors, keep_strongest


def term_vectors(block: Block, frequencies: Array, expected: Array, ranker: Ranker) -> tuple[Vectors, Array]:
    """The block's vectors, and the pairs of ids (the lower first) whose odds ratio allows a bigram."""
    starts, ids, odds, strong = _high_odds(*block, frequencies.astype(np.float64), expected)
    best = ranker.ranked(_rank_rows, starts, ids, odds.view(np.uint32))
    weights = np.rint(np.log(best.weights.view(np.float32), dtype=np.float64) * SCALE).clip(max=0xFFFF)
    return best._replace(weights=weights.astype(np.uint16)), strong


def stored_vectors(part: Callable[[str], Arrays], matrix: str) -> Vectors:
    """The `basic` or the `full` model's, from the parts that its refresh kept."""
    return Vectors.concatenate([Vectors(**part(name)) for name in vector_names(part, matrix)])


@kernel
def _high_odds(
    first: int, starts: Array, columns: Array, counts: Array, frequencies: Array, expected: Array
) -> tuple[Array, Array, Array, Array]:
    """The entries whose odds ratio is high enough for a vector, row by row; and the strong pairs."""
    high_starts = np.zeros(len(starts), np.int64)
    ids, odds = np.empty(len(columns) + 1, np.uint32), np.empty(len(columns) + 1, np.float32)
    others, times = np.empty(len(frequencies) + 1, np.uint32), np.empty(len(frequencies) + 1, np.int32)
    ratios, strong = np.empty(len(frequencies), np.float32), np.empty((len(columns), 2), np.uint32)
    total, pairs = np.uint64(0), 0
    for row in range(len(starts) - 1):
        # No pair is expected less than once, so those that met once, which are most, need no ratio.
        repeated = np.uint64(0)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            count = counts[at]
            others[repeated], times[repeated] = columns[at], count
            repeated += np.uint64(count > 1)
        # In a loop of their own, where no address waits for a division. They are rounded before they are compared,
        # so that one exactly at a threshold never falls just short.
        frequency = frequencies[first + row]
        for at in range(repeated):
            ratios[at] = times[at] / expected[cell_of(frequency * frequencies[others[at]])]
        for at in range(repeated):
            other, ratio = others[at], ratios[at]
            ids[total], odds[total] = other, ratio
            total += np.uint64(ratio >= MIN_ODDS)
            if ratio >= MIN_PHRASE_ODDS and other > first + row:
                strong[pairs, 0], strong[pairs, 1] = first + row, other
                pairs += 1
        high_starts[row + 1] = total
    return high_starts, ids[:total], odds[:total], strong[:pairs].copy()


@kernel
def _rank_rows(starts: Array, ids: Array, scores: Array, tie_breaks: Array, keys: Array) -> None:
    spare = np.empty(len(tie_breaks) + 1, np.uint64)
    for row in range(len(keys)):
        first, end = starts[row], starts[row + 1]
        keep_strongest(ids[first:end], scores[first:end], tie_breaks, keys[row], spare)

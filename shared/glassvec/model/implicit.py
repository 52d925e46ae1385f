"""The `implicit` vector: the strongest dimensions of the sum of an article's term vectors."""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import LINE, inlined, kernel, prefetch
from glassvec.model.vectors import Ranker, Vectors, floor_of, keep_strongest
from glassvec.model.vocabulary import TermSets

_TILE_BITS = 16
_GROUP = 8
_ROWS = 16
_AHEAD = 2


class Summer:
    """It keeps a copy of the term vectors that is quicker to add up.

    The dimensions are cut into tiles, so that a weight and its place in a tile share 32 bits. A term has a run of
    these for each tile, padded with zeros to whole groups.
    """

    def __init__(self, terms: Vectors, ranker: Ranker) -> None:
        self._ranker, self._tiles = ranker, (len(terms.starts) >> _TILE_BITS) + 1
        self._runs = _lay_out(terms.starts, terms.ids, self._tiles)
        self._entries = np.zeros(_GROUP * (int(self._runs[-1]) + 1), np.uint32)
        _pack(*terms, self._tiles, self._runs, self._entries)

    def vectors(self, articles: TermSets) -> Vectors:
        return self._ranker.ranked(_sum_vectors, *articles, self._tiles, self._runs, self._entries.view(np.uint64))


@kernel
def _lay_out(starts: Array, ids: Array, tiles: int) -> Array:
    """The first group of each term's run in each tile."""
    runs = np.zeros((len(starts) - 1) * tiles + 1, np.uint32)
    for run in range(len(runs) - 1):
        term, size = run // tiles, 0
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            size += ids[at] >> _TILE_BITS == run % tiles
        runs[run + 1] = runs[run] + (size + _GROUP - 1) // _GROUP
    return runs


@kernel
def _pack(starts: Array, ids: Array, weights: Array, tiles: int, runs: Array, entries: Array) -> None:
    """A dimension of another tile writes a zero past the end, which spares a branch."""
    for run in range(len(runs) - 1):
        term, end = run // tiles, np.uint64(runs[run] * _GROUP)
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            is_here = ids[at] >> _TILE_BITS == run % tiles
            entries[end] = is_here * (weights[at] << _TILE_BITS | np.uint16(ids[at]))
            end += np.uint64(is_here)


@kernel
def _sum_vectors(
    starts: Array, terms: Array, tiles: int, runs: Array, pairs: Array, tie_breaks: Array, keys: Array
) -> None:
    """The sums are rows of lanes. Only lanes with a high maximum are searched, as they hold the strongest."""
    lanes = (len(tie_breaks) // _ROWS // LINE + 1 | 1) * LINE  # Odd, or rows would compete for one set of the cache.
    size, wanted = _ROWS * lanes, keys.shape[1]
    sums, maxima, high = np.zeros(size, np.uint32), np.empty(lanes, np.uint32), np.empty(lanes, np.uint32)
    ids, scores, spare = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint64)
    for article in range(len(keys)):
        if starts[article] == starts[article + 1]:
            continue
        for index in range(starts[article], starts[article + 1]):
            run, coming = terms[index] * tiles, terms[min(index + _AHEAD, len(terms) - 1)] * tiles
            lead = np.int64(runs[coming]) - runs[run]
            for tile in range(tiles):
                for group in range(runs[run + tile], runs[run + tile + 1]):
                    prefetch(pairs, (group + lead) * (_GROUP // 2))
                    _add_group(pairs, group, np.uint64(tile << _TILE_BITS), sums)
        _fold(sums, maxima)
        least, chosen, total = max(floor_of(maxima, wanted, wanted + wanted // 8), 1), np.uint64(0), np.uint64(0)
        for lane in range(lanes):
            high[chosen] = lane
            chosen += np.uint64(maxima[lane] >= least)
        for lane in high[:chosen]:
            for row in range(_ROWS):
                ids[total] = dimension = np.uint64(row * lanes + lane)
                total += np.uint64(sums[dimension] >= least)
        for at in range(total):
            scores[at] = sums[ids[at]]
        keep_strongest(ids[:total], scores[:total], tie_breaks, keys[article], spare)
        for at in range(size):
            sums[at] = 0


@inlined
def _add_group(pairs: Array, group: int, first: np.uint64, sums: Array) -> None:
    """Entries are read two at a time."""
    for at in range(_GROUP // 2):
        pair = pairs[np.uint64(group * (_GROUP // 2) + at)]
        sums[first + np.uint16(pair)] += np.uint32(pair) >> np.uint32(_TILE_BITS)
        sums[first + np.uint16(pair >> np.uint64(32))] += pair >> np.uint64(32 + _TILE_BITS)


@kernel
def _fold(sums: Array, maxima: Array) -> None:
    for lane in range(len(maxima)):
        highest = np.uint32(0)
        for row in range(_ROWS):
            highest = max(highest, sums[np.uint64(row * len(maxima) + lane)])
        maxima[lane] = highest

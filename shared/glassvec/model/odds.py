"""The odds ratio of any two terms, from the counters of a finished model."""

from bisect import bisect_right
from functools import lru_cache

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.model.bins import cell_of
from glassvec.model.blocks import Block
from glassvec.model.rows import RowFile
from glassvec.model.stored import StoredModel, block_name


class Odds:
    def __init__(self, stored: StoredModel, matrix: str) -> None:
        layout = stored.part(f"{matrix}/layout")
        self._edges, self._frequencies = layout["edges"].tolist(), layout["frequencies"].astype(np.float64)
        self._expected = stored.part(f"{matrix}/expected")["expected"]
        self._read = lambda first: Block.from_arrays(stored.part(block_name(matrix, first)))
        self._block = lru_cache(8)(self._read)
        self._rows: RowFile | None = None

    def index(self) -> None:
        """Copy the counters to a temporary file. `row` then unpacks a few rows in place of a whole block."""
        self._rows = self._rows or RowFile(map(self._read, self._edges))

    def row(self, term: int) -> Array:
        """The term's odds ratio with every term, by id. It is 0 for two that never meet."""
        first = self._edges[bisect_right(self._edges, term) - 1]
        block = (self._rows.block_with(term) if self._rows else self._block(first)).rows(term, term + 1)
        counts = np.zeros(len(self._frequencies))
        counts[block.columns], counts[term] = block.counts, self._frequencies[term]
        return _ratios(counts, self._frequencies * self._frequencies[term], self._expected)


@kernel
def _ratios(counts: Array, products: Array, expected: Array) -> Array:
    for index in range(len(counts)):
        if counts[index]:
            counts[index] = np.float32(counts[index] / expected[cell_of(products[index])])
    return counts

"""A finished model's counters, cut into small blocks in a temporary file, so that any row is quick to read."""

import os
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from glassvec.arrays import pack, unpack
from glassvec.model.blocks import Block

_ENTRIES = 1 << 16


class RowFile:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._firsts: list[int] = []
        self._places = [0]
        for block in blocks:
            cuts = np.flatnonzero(np.diff(block.starts[:-1] // _ENTRIES)) + 1
            for first, end in pairwise(block.first + row for row in [0, *cuts.tolist(), len(block.starts) - 1]):
                self._firsts.append(first)
                self._places.append(self._places[-1] + self._file.write(pack(block.rows(first, end).to_arrays())))
        self._file.flush()

    def block_with(self, term: int) -> Block:
        after = bisect_right(self._firsts, term)
        start, end = self._places[after - 1 : after + 1]
        return Block.from_arrays(unpack(os.pread(self._file.fileno(), end - start, start)))

"""The one operation that changes the counters: add an article's new term set and subtract its old one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, Arrays, from_planes, starts_of, to_planes
from glassvec.compiled import LINE, kernel, prefetch, trailing_zeros
from glassvec.model.blocks import Block
from glassvec.model.vocabulary import TermSets

_LOST, _KEPT, _GAINED = range(3)
_AHEAD = 4


class Changes(NamedTuple):
    """Articles whose term set changed. Each has three runs of ids: the terms it lost, kept and gained.

    A new article has only gained terms, and a deleted one only lost terms. Pairs of kept terms are never
    visited, so one term entering the vocabulary costs an article its length, not its length squared.
    """

    sizes: Array
    ids: Array

    @classmethod
    def between(cls, old: TermSets, new: TermSets, size: int) -> "Changes":
        return cls(*_compare(*old, *new, size))

    @classmethod
    def concatenate(cls, parts: Sequence["Changes"]) -> "Changes":
        sizes, ids = ([np.zeros(0, np.uint32), *(part[field] for part in parts)] for field in (0, 1))
        return cls(np.concatenate(sizes), np.concatenate(ids))

    def frequencies(self, size: int) -> Array:
        """By how much the number of articles that hold each term changes."""
        signs = np.repeat(np.resize(np.array([-1, 0, 1], np.int8), len(self.sizes)), self.sizes)
        return np.bincount(self.ids, signs, size).astype(np.int64)

    def to_arrays(self) -> Arrays:
        return {"sizes": to_planes(self.sizes), "ids": to_planes(self.ids)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Changes":
        return cls(from_planes(arrays["sizes"]), from_planes(arrays["ids"]))


class ChangedRows:
    """Changes indexed by term, for the terms `first:end`."""

    def __init__(self, changes: Changes, first: int, end: int, size: int) -> None:
        self._first, self._size, self._ids = first, size, changes.ids
        self._edges = starts_of(changes.sizes)
        self._starts, self._runs = _index(self._edges, changes.ids, first, end)

    def fold(self, block: Block) -> Block:
        starts = self._starts[block.first - self._first :][: len(block.starts)]
        change = _count(block.first, starts, self._runs, self._edges, self._ids, self._size)
        return Block(block.first, *(_add(*block[1:], *change) if len(block.columns) else change))


@kernel
def _compare(old_starts: Array, old: Array, new_starts: Array, new: Array, size: int) -> tuple[Array, Array]:
    sizes = np.empty(3 * len(old_starts), np.uint32)
    ids = np.empty(len(old) + len(new) + 1, np.uint32)
    in_old, in_new = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    runs = total = 0
    for article in range(len(old_starts) - 1):
        before = old[old_starts[article] : old_starts[article + 1]]
        after = new[new_starts[article] : new_starts[article + 1]]
        kept = 0
        for term in before:
            in_old[term] = article
        for term in after:
            in_new[term] = article
            kept += in_old[term] == article
        if kept == len(before) == len(after):
            continue
        lost = len(before) - kept
        sizes[runs + _LOST], sizes[runs + _KEPT], sizes[runs + _GAINED] = lost, kept, len(after) - kept
        runs += 3
        for term in before:
            ids[total] = term
            total += in_new[term] != article
        for was_there in (True, False):
            for term in after:
                ids[total] = term
                total += (in_old[term] == article) == was_there
    return sizes[:runs].copy(), ids[:total].copy()


@kernel
def _index(edges: Array, ids: Array, first: int, end: int) -> tuple[Array, Array]:
    """For each term, the runs that hold it."""
    starts = np.zeros(end - first + 2, np.int64)
    for term in ids:
        if np.uint64(term - first) < np.uint64(end - first):
            starts[term - first + 2] += 1
    starts = np.cumsum(starts)
    runs = np.empty(starts[-1], np.uint32)
    for run in range(len(edges) - 1):
        for term in ids[edges[run] : edges[run + 1]]:
            if np.uint64(term - first) < np.uint64(end - first):
                runs[starts[term - first + 1]] = run
                starts[term - first + 1] += 1
    return starts[:-1], runs


@kernel
def _count(
    first: int, run_starts: Array, runs: Array, edges: Array, ids: Array, size: int
) -> tuple[Array, Array, Array]:
    """By how much the rows change."""
    rows = len(run_starts) - 1
    room = 1
    for row in range(rows):
        most = 0
        for run in runs[run_starts[row] : run_starts[row + 1]]:
            most += edges[run - run % 3 + 3] - edges[run - run % 3]
            if most >= size:
                break
        room += min(most, size)
    starts = np.zeros(rows + 1, np.int64)
    columns, counts = np.empty(room, np.uint32), np.empty(room, np.int32)
    sums = np.zeros(size, np.int32)
    touched = np.zeros(size // 64 + 1, np.uint64)
    one, total = np.uint64(1), np.uint64(0)
    for row in range(rows):
        starts[row + 1] = total
        if run_starts[row] == run_starts[row + 1]:
            continue
        # A row with many changes is cheaper to read whole than to keep track of.
        whole = (run_starts[row + 1] - run_starts[row]) * 64 > size
        if whole:
            touched[:-1] = ~np.uint64(0)
            touched[-1] = (one << np.uint64(size % 64)) - one
        for index in range(run_starts[row], run_starts[row + 1]):
            # The articles lie all over memory, and waiting for one takes longer than counting it.
            prefetch(edges, runs[min(index + 2 * _AHEAD, len(runs) - 1)])
            coming = runs[min(index + _AHEAD, len(runs) - 1)]
            for at in range(edges[coming], edges[coming + 1] + LINE - 1, LINE):
                prefetch(ids, at)
            role = runs[index] % 3
            run = runs[index] - role
            lost, kept, gained, end = edges[run], edges[run + 1], edges[run + 2], edges[run + 3]
            # The term's partners in the old set go, and those in the new set come. Kept with kept cancels.
            subtracted = (lost, gained if role == _LOST else kept if role == _KEPT else lost, -1)
            added = (kept if role == _GAINED else gained if role == _KEPT else end, end, 1)
            for start, stop, step in (subtracted, added):
                if whole:
                    for at in range(np.uint64(start), np.uint64(stop)):
                        sums[ids[at]] += step
                else:
                    for at in range(np.uint64(start), np.uint64(stop)):
                        column = ids[at]
                        sums[column] += step
                        touched[column >> 6] |= one << np.uint64(column & 63)
        sums[first + row] = 0
        for word in range(len(touched)):
            bits, touched[word] = touched[word], 0
            while bits:
                place = np.uint64(word * 64) + trailing_zeros(bits)
                bits &= bits - one
                columns[total], counts[total] = place, sums[place]
                total += np.uint64(sums[place] != 0)
                sums[place] = 0
        starts[row + 1] = total
    return starts, columns[:total], counts[:total]


@kernel
def _add(
    old_starts: Array, old_columns: Array, old_counts: Array, more_starts: Array, more_columns: Array, more: Array
) -> tuple[Array, Array, Array]:
    """Merge two blocks of the same rows. Sums of zero are left out."""
    room = len(old_columns) + len(more_columns)
    starts, columns, counts = np.zeros(len(old_starts), np.int64), np.empty(room, np.uint32), np.empty(room, np.int32)
    one, total = np.uint64(1), np.uint64(0)
    for row in range(len(starts) - 1):
        at, end = np.uint64(old_starts[row]), np.uint64(old_starts[row + 1])
        for other in range(np.uint64(more_starts[row]), np.uint64(more_starts[row + 1])):
            column, count = more_columns[other], np.int64(more[other])
            while at < end and old_columns[at] < column:
                columns[total], counts[total] = old_columns[at], old_counts[at]
                at, total = at + one, total + one
            if at < end and old_columns[at] == column:
                count += old_counts[at]
                at += one
            columns[total], counts[total] = column, count
            total += np.uint64(count != 0)
        for rest in range(end - at):
            columns[total + rest], counts[total + rest] = old_columns[at + rest], old_counts[at + rest]
        total += end - at
        starts[row + 1] = total
    return starts, columns[:total], counts[:total]

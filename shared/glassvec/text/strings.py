"""Many strings as arrays, and a table that numbers them. No Python object is made for a string."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array, from_lines, padded, to_lines
from glassvec.compiled import eight_bytes, inlined, kernel

_NEWLINE = 10
_FIRST_ROOM = 1 << 12
_MIX = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Strings:
    """String i is the UTF-8 in `data[starts[i]:ends[i]]`. None holds a line break."""

    data: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        return cls.from_lines(from_lines(strings))

    @classmethod
    def from_lines(cls, lines: Array) -> "Strings":
        edges = np.concatenate([[0], np.flatnonzero(lines == _NEWLINE) + 1]).astype(np.uint32)
        return cls(lines, edges[:-1], edges[1:] - 1)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Array | slice) -> "Strings":
        return Strings(self.data, self.starts[chosen], self.ends[chosen])

    def lines(self) -> Array:
        """The strings alone, each followed by a line break."""
        lines = np.empty(int((self.ends - self.starts).sum()) + len(self), np.uint8)
        _join(self.data, self.starts, self.ends, lines)
        return lines

    def decoded(self) -> list[str]:
        return to_lines(self.lines())

    def encoded(self) -> list[bytes]:
        return self.lines().tobytes().split(b"\n")[:-1]


class Numbering:
    """Numbers distinct strings from 0, in the order in which they come. One thread uses it at a time."""

    def __init__(self) -> None:
        self._size = 0
        self._lines = np.zeros(8 * _FIRST_ROOM, np.uint8)
        self._edges = np.zeros(_FIRST_ROOM + 1, np.uint32)
        # Half of a string's hash, and then its number plus one. The hash also gives the slot to start from.
        self._slots = np.zeros((2 * _FIRST_ROOM, 2), np.uint32)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, numbers: Array | slice) -> Strings:
        edges = self._edges[: self._size + 1]
        return Strings(self._lines, edges[:-1][numbers], edges[1:][numbers] - 1)

    def add(self, strings: Strings) -> Array:
        """The number of each string. New ones get the next numbers."""
        return self._numbers(strings, True)

    def find(self, strings: Strings) -> Array:
        """The number of each string, or -1."""
        return self._numbers(strings, False)

    def _numbers(self, strings: Strings, add: bool) -> Array:
        numbers, done = np.empty(len(strings), np.int32), 0
        while True:
            rest, table = strings[done:], (self._slots, self._lines, self._edges)
            more, self._size = _enter(rest.data, rest.starts, rest.ends, numbers[done:], *table, self._size, add)
            if (done := done + more) == len(strings):
                return numbers
            if self._size + 1 < len(self._edges):
                self._lines = padded(self._lines, 2 * len(self._lines))
            else:
                self._slots, self._edges = _spread(self._slots), padded(self._edges, 2 * self._size + 1)


@kernel
def _join(data: Array, starts: Array, ends: Array, lines: Array) -> None:
    total = np.uint64(0)
    for index in range(len(starts)):
        for at in range(np.uint64(starts[index]), np.uint64(ends[index])):
            lines[total] = data[at]
            total += np.uint64(1)
        lines[total] = _NEWLINE
        total += np.uint64(1)


@inlined
def _piece(data: Array, at: int, size: int) -> np.uint64:
    """Up to eight bytes as one number."""
    return np.uint64(eight_bytes(data, at) & ~np.uint64(0) >> np.uint64(64 - 8 * min(size, 8)))


@kernel
def _enter(
    data: Array,
    starts: Array,
    ends: Array,
    numbers: Array,
    slots: Array,
    lines: Array,
    edges: Array,
    known: int,
    add: bool,
) -> tuple[int, int]:
    """How many strings were numbered before the table was full, and how many the table holds."""
    last_slot = np.uint64(len(slots) - 1)
    for index in range(len(starts)):
        start = np.int64(starts[index])
        size = np.int64(ends[index]) - start
        digest, at = np.uint64(size), 0
        while at < size:
            digest = (digest ^ digest >> np.uint64(29) ^ _piece(data, start + at, size - at)) * np.uint64(_MIX)
            at += 8
        tag = np.uint32((digest ^ digest >> np.uint64(32)) * np.uint64(_MIX) >> np.uint64(32))
        slot = np.uint64(tag) & last_slot
        while slots[slot, 1]:
            if slots[slot, 0] == tag:
                following = np.uint64(slots[slot, 1])
                place, at = np.int64(edges[following - np.uint64(1)]), 0
                if edges[following] - place == size + 1:
                    while at < size and _piece(data, start + at, size - at) == _piece(lines, place + at, size - at):
                        at += 8
                    if at >= size:
                        break
            slot = slot + np.uint64(1) & last_slot
        if add and not slots[slot, 1]:
            place = np.int64(edges[known])
            if known + 1 == len(edges) or place + size >= len(lines):
                return index, known
            for at in range(size):
                lines[place + at] = data[start + at]
            lines[place + size] = _NEWLINE
            known += 1
            edges[known], slots[slot, 0], slots[slot, 1] = place + size + 1, tag, known
        numbers[index] = np.int64(slots[slot, 1]) - 1
    return len(starts), known


@kernel
def _spread(slots: Array) -> Array:
    """The same entries in twice the slots."""
    wider = np.zeros((2 * len(slots), 2), np.uint32)
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = slots[old, 0] & len(wider) - 1
            while wider[slot, 1]:
                slot = slot + 1 & len(wider) - 1
            wider[slot, 0], wider[slot, 1] = slots[old, 0], slots[old, 1]
    return wider

"""Many strings as arrays, and a table that numbers them. No Python object is made for a string."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from glassvec.arrays import Array, from_lines, padded, to_lines
from glassvec.compiled import eight_bytes, inlined, kernel, prefetch

_NEWLINE = 10
_FIRST_ROOM = 1 << 12
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SHORT = 15
_AHEAD = 16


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
        self._keys = np.zeros((_FIRST_ROOM, 2), np.uint64)
        self._slots = np.full(2 * _FIRST_ROOM, -1, np.int32)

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
            rest, table = strings[done:], (self._slots, self._keys, self._lines, self._edges)
            more, self._size = _enter(rest.data, rest.starts, rest.ends, numbers[done:], *table, self._size, add)
            if (done := done + more) == len(strings):
                return numbers
            if self._size < len(self._keys):
                self._lines = padded(self._lines, 2 * len(self._lines))
            else:
                self._slots, self._edges = _spread(self._keys), padded(self._edges, 2 * self._size + 1)
                self._keys = np.concatenate([self._keys, np.zeros_like(self._keys)])


def numbering_of(strings: Strings) -> Numbering:
    """It finds the place of each of these distinct strings."""
    numbering = Numbering()
    numbering.add(strings)
    return numbering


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
def _first_bytes(word: np.uint64, size: int) -> np.uint64:
    half = np.uint64(4 * max(min(size, 8), 0))
    return word & ~(~np.uint64(0) << half << half)


@inlined
def _mixed(one: np.uint64, other: np.uint64) -> np.uint64:
    mixed = one * _MIX ^ other
    return (mixed ^ mixed >> np.uint64(32)) * _MIX


@kernel
def _enter(
    data: Array,
    starts: Array,
    ends: Array,
    numbers: Array,
    slots: Array,
    keys: Array,
    lines: Array,
    edges: Array,
    known: int,
    add: bool,
) -> tuple[int, int]:
    """How many strings were numbered before the table was full, and how many the table holds.

    A key is two words. They hold a short string and its size, so that only long ones have to be compared.
    """
    last_slot, coming = np.uint64(len(slots) - 1), np.zeros((_AHEAD, 3), np.uint64)
    for index in range(-_AHEAD, len(starts)):
        # A slot, and then its key, are fetched some strings before their turn.
        turn, later = np.uint64(index & _AHEAD - 1), np.uint64(index + _AHEAD)
        head, tail, slot = coming[turn, 0], coming[turn, 1], coming[turn, 2]
        if index + _AHEAD < len(starts):
            start: Any = np.int64(starts[later])
            size: Any = np.int64(ends[later]) - start
            one = _first_bytes(eight_bytes(data, start), size)
            other = _first_bytes(eight_bytes(data, start + 8), size - 8)
            if size > _SHORT:
                for at in range(start + _SHORT, start + size):
                    other = _mixed(other, np.uint64(data[at]))
                other >>= np.uint64(8)
            other |= np.uint64(min(size, _SHORT + 1)) << np.uint64(56)
            coming[turn, 0], coming[turn, 1] = one, other
            coming[turn, 2] = _mixed(one, other) >> np.uint64(32) & last_slot
            prefetch(slots, coming[turn, 2])
        prefetch(keys, 2 * slots[coming[turn ^ np.uint64(_AHEAD // 2), 2]])
        if index < 0:
            continue
        start = np.int64(starts[np.uint64(index)])
        size = np.int64(ends[np.uint64(index)]) - start
        while slots[slot] >= 0:
            number = np.uint64(slots[slot])
            if (keys[number, 0] == head) & (keys[number, 1] == tail):
                if size <= _SHORT:
                    break
                place, same = np.int64(edges[number]), 0
                if edges[number + np.uint64(1)] - place == size + 1:
                    while same < size and data[start + same] == lines[place + same]:
                        same += 1
                if same == size:
                    break
            slot = slot + np.uint64(1) & last_slot
        if add and slots[slot] < 0:
            place = np.int64(edges[known])
            if known == len(keys) or place + size >= len(lines):
                return index, known
            for at in range(size):
                lines[place + at] = data[start + at]
            lines[place + size] = _NEWLINE
            slots[slot], keys[known, 0], keys[known, 1], edges[known + 1] = known, head, tail, place + size + 1
            known += 1
        numbers[index] = slots[slot]
    return len(starts), known


@kernel
def _spread(keys: Array) -> Array:
    """Slots for these keys and as many more."""
    slots = np.full(4 * len(keys), -1, np.int32)
    last_slot = np.uint64(len(slots) - 1)
    for number in range(len(keys)):
        slot = _mixed(keys[number, 0], keys[number, 1]) >> np.uint64(32) & last_slot
        while slots[slot] >= 0:
            slot = slot + np.uint64(1) & last_slot
        slots[slot] = number
    return slots

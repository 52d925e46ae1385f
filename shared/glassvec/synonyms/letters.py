"""What `str` does for one string, done for many at once."""

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import inlined, kernel
from glassvec.text.strings import Strings

_SPACE, _NEWLINE = b" \n"


def lowered(strings: Strings) -> Strings:
    return Strings.from_lines(np.frombuffer(bytearray(strings.lines().tobytes().decode().lower(), "utf-8"), np.uint8))


def alphabetical(strings: Strings) -> Array:
    """Their places, in order of their text."""
    return np.array(sorted(range(len(strings)), key=strings.decoded().__getitem__), np.int64)


def joined(tokens: Strings, sizes: Array) -> Strings:
    """Each run of so many tokens, with spaces between them. No run is empty."""
    lines, edges = tokens.lines(), starts_of(tokens.ends - tokens.starts + 1).astype(np.uint32)
    lines[edges[1:] - 1] = _SPACE
    edges = edges[starts_of(sizes)]
    lines[edges[1:] - 1] = _NEWLINE
    return Strings(lines, edges[:-1], edges[1:] - 1)


def split(terms: Strings) -> tuple[Strings, Array]:
    """The reverse of `joined`. The tokens lie in one array of bytes, in their order."""
    lines = terms.lines()
    tokens = Strings.from_lines(np.where(lines == _SPACE, np.uint8(_NEWLINE), lines))
    return Strings(lines, tokens.starts, tokens.ends), np.diff(np.flatnonzero(lines[tokens.ends] != _SPACE), prepend=-1)


def closed(terms: Strings) -> Strings:
    """Without their spaces."""
    lines = terms.lines()
    return Strings.from_lines(lines[lines != _SPACE])


def trimmed(strings: Strings, front: Array | int, back: Array | int) -> Strings:
    """Without so many bytes at each end."""
    starts, ends = strings.starts + np.asarray(front, np.uint32), strings.ends - np.asarray(back, np.uint32)
    return Strings(strings.data, starts, ends)


def ending_in(strings: Strings, suffix: str) -> Array:
    """The places of those that do."""
    return _ending_in(strings.data, strings.starts, strings.ends, np.array(list(suffix.encode()), np.uint8))


def are_lower(strings: Strings) -> Array:
    """As `bytes.islower`, which knows only ASCII."""
    return _are_lower(strings.data, strings.starts, strings.ends)


def shared_starts(one: Strings, other: Strings) -> tuple[Array, Array]:
    """The first letters that each two strings have in common: how many, and their bytes."""
    return _shared(one.data, one.starts, one.ends, other.data, other.starts, other.ends, False)


def shared_ends(one: Strings, other: Strings) -> tuple[Array, Array]:
    """Likewise for the last letters."""
    return _shared(one.data, one.starts, one.ends, other.data, other.starts, other.ends, True)


@kernel
def _ending_in(data: Array, starts: Array, ends: Array, suffix: Array) -> Array:
    places, total = np.empty(len(starts), np.int64), 0
    for index in range(len(starts)):
        start, left = np.int64(ends[index]) - len(suffix), len(suffix)
        if start >= starts[index]:
            while left and data[start + left - 1] == suffix[left - 1]:
                left -= 1
            places[total] = index
            total += left == 0
    return places[:total].copy()


@kernel
def _are_lower(data: Array, starts: Array, ends: Array) -> Array:
    found = np.empty(len(starts), np.bool_)
    for index in range(len(starts)):
        small = capital = False
        for at in range(np.uint64(starts[index]), np.uint64(ends[index])):
            small |= bool(np.uint8(data[at] - ord("a")) < 26)
            capital |= bool(np.uint8(data[at] - ord("A")) < 26)
        found[index] = small > capital
    return found


@inlined
def _starts_a_letter(byte: int) -> bool:
    return byte >> 6 != 2


@kernel
def _shared(
    one: Array, starts: Array, ends: Array, other: Array, other_starts: Array, other_ends: Array, backward: bool
) -> tuple[Array, Array]:
    letters, sizes = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.int64)
    for index in range(len(starts)):
        start, end = np.int64(starts[index]), np.int64(ends[index])
        shift = np.int64(other_ends[index]) - end if backward else np.int64(other_starts[index]) - start
        for size in range(min(end - start, np.int64(other_ends[index] - other_starts[index]))):
            at = end - 1 - size if backward else start + size
            if one[at] != other[at + shift]:
                break
            if _starts_a_letter(one[at + 1 - backward]):  # The last string too has a line break after it.
                letters[index], sizes[index] = letters[index] + 1, size + 1
    return letters, sizes

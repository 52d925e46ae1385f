"""The longest string that two texts share. A suffix automaton keeps the time linear."""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel

_SHORTEST = 3
_CHARACTER_BITS = 21
# A move is a row of a hash table: its state and character, where it leads (0 if the row is free), and the state's next.
_KEY, _TARGET, _NEXT = range(3)


def longest_common_string(one: str, other: str) -> str:
    """Its first occurrence in `other`, or nothing if it is too short."""
    ours, theirs = (np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), "<i4") for text in (one, other))
    moves = np.zeros((1 << (4 * len(one) + 1).bit_length(), 3), np.int64)  # There are under 3 for each character.
    end, size = _longest(theirs, moves, *_build(ours, moves))
    return other[end - size : end] if size >= _SHORTEST else ""


@kernel
def _row(moves: Array, state: int, character: int) -> int:
    """That of the move, or else the free one that it would take."""
    key = state << _CHARACTER_BITS | character
    row = (state * 0x9E3779B1 + character * 0x85EBCA77) >> 10 & len(moves) - 1
    while moves[row, _TARGET] and moves[row, _KEY] != key:
        row = row + 1 & len(moves) - 1
    return row


@kernel
def _add(moves: Array, firsts: Array, state: int, character: int, target: int) -> None:
    row = _row(moves, state, character)
    moves[row, _KEY], moves[row, _TARGET], moves[row, _NEXT] = (
        state << _CHARACTER_BITS | character,
        target,
        firsts[state],
    )
    firsts[state] = row


@kernel
def _build(one: Array, moves: Array) -> tuple[Array, Array]:
    """Fill `moves`. Returns each state's suffix link and the length of its longest string."""
    most = 2 * len(one) + 1
    links, firsts, lengths = np.full(most, -1), np.full(most, -1), np.full(most, 0)
    states, last = 1, 0
    for character in one:
        state, last, states = last, states, states + 1
        links[last], lengths[last] = 0, lengths[state] + 1
        while state >= 0 and not moves[_row(moves, state, character), _TARGET]:
            _add(moves, firsts, state, character, last)
            state = links[state]
        if state < 0:
            continue
        links[last] = target = moves[_row(moves, state, character), _TARGET]
        if lengths[target] > lengths[state] + 1:
            clone, states, row = states, states + 1, firsts[target]
            while row >= 0:
                _add(moves, firsts, clone, moves[row, _KEY] & (1 << _CHARACTER_BITS) - 1, moves[row, _TARGET])
                row = moves[row, _NEXT]
            links[clone], lengths[clone] = links[target], lengths[state] + 1
            links[target] = links[last] = clone
            while state >= 0 and moves[_row(moves, state, character), _TARGET] == target:
                moves[_row(moves, state, character), _TARGET] = clone
                state = links[state]
    return links, lengths


@kernel
def _longest(other: Array, moves: Array, links: Array, lengths: Array) -> tuple[int, int]:
    """Where it ends in `other`, and its length."""
    state = size = longest = end = 0
    for at, character in enumerate(other):
        while state and not moves[_row(moves, state, character), _TARGET]:
            state = links[state]
            size = lengths[state]
        following = moves[_row(moves, state, character), _TARGET]
        if following:
            state, size = following, size + 1
        if size > longest:
            longest, end = size, at + 1
    return end, longest

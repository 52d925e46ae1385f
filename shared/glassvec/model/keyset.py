"""A hash table from positive 63-bit keys to values, for use inside kernels."""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import inlined, kernel


@inlined
def _hash(key: int) -> np.uint64:
    return (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)


@inlined
def _slot(table: Array, key: int) -> int:
    slot = int(_hash(key)) & (len(table) - 1)
    while table[slot, 0] != key and table[slot, 0] >= 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inlined
def look_up(table: Array, key: int) -> int:
    """The key's value, or -1."""
    value: int = table[_slot(table, key), 1]
    return value


@kernel
def make_table(keys: Array, values: Array) -> Array:
    size = 2
    while size < 2 * len(keys):
        size *= 2
    table = np.full((size, 2), -1, np.int64)
    for index in range(len(keys)):
        slot = _slot(table, keys[index])
        table[slot, 0], table[slot, 1] = keys[index], values[index]
    return table


@kernel
def make_sieve(keys: Array) -> Array:
    """A bit for each key. It stays in the processor's cache, and rules out most other keys without a branch."""
    size = 1 << 14
    while 4 * size < len(keys):
        size *= 2
    sieve = np.zeros(size, np.uint64)
    for key in keys:
        bit = _hash(key) & np.uint64(64 * len(sieve) - 1)
        sieve[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
    return sieve


@inlined
def may_hold(sieve: Array, key: int) -> bool:
    bit = _hash(key) & np.uint64(64 * len(sieve) - 1)
    return bool(sieve[bit >> np.uint64(6)] >> (bit & np.uint64(63)) & np.uint64(1))

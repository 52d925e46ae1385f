"""The arrays of many vector messages as JSON text, written without the GIL.

Terms are copied from text that is made once for a vocabulary, and numbers are written from integers. Both go eight
bytes at a time, and what is written too far is overwritten next.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import orjson

from glassvec.arrays import Array
from glassvec.compiled import eight_bytes, inlined, kernel, trailing_zeros
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.text.strings import Strings

_LONGEST_NUMBER, _STEP = 16, 24
_POINT, _COMMA, _MINUS, _CLOSE = b".,-]"
_ZEROS = np.uint64(int.from_bytes(b"0" * 8))
_FOUR_DIGITS = np.indices((10,) * 4, np.uint8).reshape(4, -1).T.copy().view("<u4").ravel()
"""Of each number under 10,000, a byte for each."""


class Column(NamedTuple):
    """JSON arrays, one for each vector, without their opening bracket."""

    text: memoryview
    starts: list[int]

    def of(self, index: int) -> memoryview:
        return self.text[self.starts[index] : self.starts[index + 1]]


def ids_and_terms(vectors: Vectors, vocabulary: Vocabulary) -> list[Column]:
    starts, ids, _ = vectors
    return [_column(*_write_ids(starts, ids)), _column(*_copy(starts, ids, *_table(vocabulary)))]


def weights(vectors: Vectors, decimals: int) -> Column:
    """Rounded to at most four decimals, but never to zero. They are under 100 million."""
    return _column(*_write_weights(vectors.starts, vectors.weights, decimals))


def _column(text: Array, starts: Array) -> Column:
    """Each array's last comma closes it."""
    text[starts[starts > 0] - 1] = _CLOSE
    return Column(text.data, starts.tolist())


@lru_cache(2)
def _table(vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The JSON of each term with a comma after it, and where each starts and ends."""
    indented = orjson.dumps([*vocabulary.terms, None], option=orjson.OPT_INDENT_2)
    lines = Strings.from_lines(np.frombuffer(bytearray(indented), np.uint8))[1:-1]
    return lines.data, np.stack([lines.starts + 2, lines.ends], axis=1).astype(np.int32)


@inlined
def _put(text: Array, at: int, word: Any) -> None:
    """The compiler makes one store of these eight."""
    for byte in range(8):
        text[np.uint64(at) + np.uint64(byte)] = word >> np.uint64(8 * byte)


@kernel
def _copy(starts: Array, ids: Array, table: Array, places: Array) -> tuple[Array, Array]:
    size = np.int64(_STEP)
    for number in ids:
        size += places[number, 1] - places[number, 0]
    text, ends, at = np.empty(size, np.uint8), np.zeros(len(starts), np.int64), 0
    for vector in range(len(starts) - 1):
        for number in ids[starts[vector] : starts[vector + 1]]:
            place, end = places[number, 0], places[number, 1]
            while place < end:
                for step in range(0, _STEP, 8):
                    _put(text, at + step, eight_bytes(table, place + step))
                at, place = at + min(end - place, _STEP), place + _STEP
        ends[vector + 1] = at
    return text, ends


@inlined
def _write_integer(text: Array, at: int, value: Any) -> Any:
    high, low = divmod(np.uint64(value), np.uint64(10_000))
    digits = np.uint64(_FOUR_DIGITS[high]) | np.uint64(_FOUR_DIGITS[low]) << np.uint64(32)
    leading = trailing_zeros(digits | np.uint64(1 << 56)) >> np.uint64(3)
    _put(text, at, (digits | _ZEROS) >> np.uint64(8) * leading)
    return at + 8 - np.int64(leading)


@kernel
def _write_ids(starts: Array, ids: Array) -> tuple[Array, Array]:
    text, ends, at = np.empty(len(ids) * 9, np.uint8), np.zeros(len(starts), np.int64), 0
    for vector in range(len(starts) - 1):
        for number in ids[starts[vector] : starts[vector + 1]]:
            at = _write_integer(text, at, number) + 1
            text[np.uint64(at - 1)] = _COMMA
        ends[vector + 1] = at
    return text, ends


@kernel
def _write_weights(starts: Array, values: Array, decimals: int) -> tuple[Array, Array]:
    text, ends, at = np.empty((len(values) + 1) * _LONGEST_NUMBER, np.uint8), np.zeros(len(starts), np.int64), 0
    one, padding = 10**decimals, 10 ** (4 - decimals)
    for vector in range(len(starts) - 1):
        for value in values[starts[vector] : starts[vector + 1]]:
            units = max(int(np.rint(abs(np.float64(value)) * one)), 1)
            whole, fraction = divmod(np.uint64(units * padding), np.uint64(10_000))
            text[np.uint64(at)] = _MINUS
            at = _write_integer(text, at + (value < 0), whole)
            digits: Any = np.uint64(_FOUR_DIGITS[fraction])
            _put(text, at, (digits | _ZEROS) << np.uint64(8) | np.uint64(_POINT))
            at += 3 + (digits > 0xFF) + (digits > 0xFFFF) + (digits > 0xFFFFFF)
            text[np.uint64(at - 1)] = _COMMA
        ends[vector + 1] = at
    return text, ends

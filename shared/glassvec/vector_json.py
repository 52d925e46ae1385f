"""The arrays of many vector messages as JSON text, written without the GIL.

Ids and terms are copied from text that is made once for a vocabulary, and weights are written from integers.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import orjson

from glassvec.arrays import Array, starts_of
from glassvec.compiled import inlined, kernel
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary

_LONGEST_NUMBER = 23
_ZERO, _POINT, _COMMA, _MINUS, _CLOSE = b"0.,-]"


class Column(NamedTuple):
    """JSON arrays, one for each vector, without their opening bracket."""

    text: memoryview
    starts: list[int]

    def of(self, index: int) -> memoryview:
        return self.text[self.starts[index] : self.starts[index + 1]]


def ids_and_terms(vectors: Vectors, vocabulary: Vocabulary) -> list[Column]:
    return [_column(*_copy(vectors.starts, vectors.ids, *table)) for table in _tables(vocabulary)]


def weights(vectors: Vectors, decimals: int) -> Column:
    """Rounded, but never to zero."""
    return _column(*_write_numbers(vectors.starts, vectors.weights, decimals))


def _column(text: Array, starts: Array) -> Column:
    return Column(text.data, starts.tolist())


@lru_cache(2)
def _tables(vocabulary: Vocabulary) -> list[tuple[Array, Array]]:
    """For ids and for terms: the JSON of each with a comma after it, and where each starts."""
    tables = []
    for values in (range(len(vocabulary)), vocabulary.terms):
        # In one call, with a line for each: orjson reserves kilobytes for every result.
        texts = orjson.dumps([*values, None], option=orjson.OPT_INDENT_2).split(b"\n  ")[1:-1]
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        tables.append((np.frombuffer(bytearray().join(texts), np.uint8), starts_of(sizes).astype("u4")))
    return tables


@kernel
def _copy(starts: Array, ids: Array, table: Array, places: Array) -> tuple[Array, Array]:
    size = 0
    for number in ids:
        size += places[number + 1] - places[number]
    text, ends, at = np.empty(size, np.uint8), np.zeros(len(starts), np.int64), np.uint64(0)
    for vector in range(len(starts) - 1):
        for number in ids[starts[vector] : starts[vector + 1]]:
            for place in range(np.uint64(places[number]), np.uint64(places[number + 1])):
                text[at] = table[place]
                at += np.uint64(1)
        if starts[vector + 1] > starts[vector]:
            text[at - np.uint64(1)] = _CLOSE
        ends[vector + 1] = at
    return text, ends


@inlined
def _write_digits(text: Array, at: int, value: int, digits: int) -> int:
    rest = np.uint64(value)
    for place in range(at + digits - 1, at - 1, -1):
        text[np.uint64(place)] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + digits


@kernel
def _write_numbers(starts: Array, values: Array, decimals: int) -> tuple[Array, Array]:
    text, ends, at = np.empty(len(values) * _LONGEST_NUMBER, np.uint8), np.zeros(len(starts), np.int64), 0
    one = 10**decimals
    for vector in range(len(starts) - 1):
        for value in values[starts[vector] : starts[vector + 1]]:
            units = max(int(np.rint(abs(np.float64(value)) * one)), 1)
            whole, digits, limit = int(units / one), 1, 10
            while whole >= limit:
                digits, limit = digits + 1, limit * 10
            text[at] = _MINUS
            at = _write_digits(text, at + (value < 0), whole, digits)
            text[at] = _POINT
            at = _write_digits(text, at + 1, units - whole * one, decimals)
            while text[at - 1] == _ZERO and text[at - 2] != _POINT:
                at -= 1
            text[at] = _COMMA
            at += 1
        if starts[vector + 1] > starts[vector]:
            text[at - 1] = _CLOSE
        ends[vector + 1] = at
    return text, ends

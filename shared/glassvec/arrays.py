"""Array types, and the one binary form in which named arrays are stored."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

Table = TypeVar("Table", bound=tuple[Array, ...])

_ALIGNMENT = 8
# Arrays of small numbers gain from entropy coding. Few of their bytes repeat, so little time goes into looking.
_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=9, write_checksum=True)


def pack(arrays: Mapping[str, Array]) -> bytes:
    """One checksummed zstd frame: a line of JSON that lists the arrays, then their bytes."""
    header = orjson.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()])
    parts: list[Any] = []
    for part in (header + b"\n", *(np.ascontiguousarray(a).reshape(-1).view("u1") for a in arrays.values())):
        parts += part, bytes(-len(part) % _ALIGNMENT)
    return zstandard.ZstdCompressor(compression_params=_COMPRESSION).compress(b"".join(parts))


def unpack(data: bytes) -> Arrays:
    # Writable, because numba compiles a kernel a second time for read-only arrays.
    raw = np.empty(zstandard.frame_content_size(data), np.uint8)
    reader = zstandard.ZstdDecompressor().stream_reader(data)
    if reader.readinto(raw) < len(raw) or reader.read(1):
        raise zstandard.ZstdError("the frame is cut short")
    header = next(re.finditer(rb".*\n", raw.data))[0]
    arrays, position = {}, len(header)
    for name, dtype, shape in orjson.loads(header):
        position += -position % _ALIGNMENT
        arrays[name] = np.ndarray(shape, dtype, raw, position)
        position += arrays[name].nbytes
    return arrays


def from_lines(lines: Iterable[str]) -> Array:
    """Strings that hold no line break, as an array of bytes."""
    return np.frombuffer(bytearray("\n".join([*lines, ""]).encode()), np.uint8)


def to_lines(array: Array) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def to_planes(values: Array) -> Array:
    """32-bit values as a row for each byte that the largest needs. Small values then compress far better."""
    planes = np.empty(((int(values.max(initial=0)).bit_length() + 7) // 8, len(values)), np.uint8)
    for index, plane in enumerate(planes):
        np.right_shift(values, 8 * index, out=plane, casting="unsafe")
    return planes


def from_planes(planes: Array) -> Array:
    values = np.zeros(planes.shape[1], np.uint32)
    for plane in planes[::-1]:
        values <<= 8
        values |= plane
    return values


def starts_of(sizes: Array) -> Array:
    """Where each of consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def indexes_of(firsts: Array, sizes: Array) -> Array:
    """Every index of the runs that begin at `firsts` and have these sizes, one run after another."""
    starts = starts_of(sizes)
    return np.asarray(np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], sizes))


def padded(array: Array, size: int) -> Array:
    """A copy with zeros added up to `size`."""
    return np.concatenate([array, np.zeros(size - len(array), array.dtype)])


def merge_all(empty: Table, parts: Iterable[Table], merge: Callable[[list[Table]], Table], slack: int) -> Table:
    """Merge tables whenever their rows have doubled, and grown by `slack`. Time and memory both stay linear."""
    waiting = [empty]
    for part in parts:
        waiting.append(part)
        if sum(len(table[0]) for table in waiting) > 2 * len(waiting[0][0]) + slack:
            waiting = [merge(waiting)]
    return merge(waiting)

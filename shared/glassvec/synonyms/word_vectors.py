"""Reading word vectors in word2vec's format, text or binary, and comparing terms by them."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from io import BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np

from glassvec.arrays import Array
from glassvec.errors import InputError
from glassvec.records.limits import MAX_RECORD
from glassvec.records.source import open_bytes
from glassvec.synonyms.candidates import Terms

_HEADER = re.compile(rb"\s*(\d+)\s+([1-9]\d{0,4})\s*")
_TEXT_ROW = re.compile(rb"\s*\S+((?:[ \t]+[-+.\deE]+)+)\s*")
_CHUNK = 1 << 20
_Rows = Iterator[tuple[bytes, Array | None]]
"""Every word, with its vector if it is wanted."""


def cosines(file: Path, pairs: Iterable[Terms]) -> dict[Terms, float]:
    """For the pairs whose words the file knows, in lower case or else in capitals. A phrase is the sum of its words."""
    pairs = list(pairs)
    terms = set(chain.from_iterable(pairs))
    vectors = read_vectors(file, {form for term in terms for word in term.split() for form in (word, word.upper())})
    units = {term: unit for term in terms if (unit := _direction(term, vectors)) is not None}
    return {(a, b): float(units[a] @ units[b]) for a, b in pairs if a in units and b in units}


def read_vectors(file: Path, words: Iterable[str]) -> dict[str, Array]:
    """Only these words are kept, so the file may be far larger than memory. It may be compressed."""
    try:
        with open_bytes(file) as stream:
            return _read(stream, {word.encode() for word in words})
    except InputError as error:
        raise InputError(f"{file}: {error}.") from None


def _direction(term: str, vectors: Mapping[str, Array]) -> Array | None:
    total = np.zeros(1)
    for word in term.split():
        if (vector := vectors.get(word, vectors.get(word.upper()))) is None:
            return None
        total = total + vector
    return total / np.linalg.norm(total) if total.any() else None


def _read(stream: BufferedReader, wanted: Container[bytes]) -> dict[str, Array]:
    first = stream.readline(MAX_RECORD).removeprefix(b"\xef\xbb\xbf")
    if header := _HEADER.fullmatch(first):
        count, size = int(header[1]), int(header[2])
        first = stream.readline(MAX_RECORD)
        is_text = _text_size(first) > 0
    else:  # GloVe's own files are text with no header.
        count, size, is_text = None, _text_size(first), True
        if size < 2:
            raise InputError("not in word2vec's format, which starts with the numbers of words and of dimensions")

    vectors: dict[str, Array] = {}
    seen = 0
    for word, vector in (_text_rows if is_text else _binary_rows)(first, stream, size, wanted):
        seen += 1
        if vector is not None:
            if len(vector) != size or not np.isfinite(vector).all():
                raise InputError(f"the vector of {word.decode()!r} is not {size} numbers")
            vectors.setdefault(word.decode(), vector)
    if count not in (None, seen):
        raise InputError(f"it holds {seen:,} words where its first line says {count:,}, so it is cut short or damaged")
    return vectors


def _text_size(line: bytes) -> int:
    """How many numbers follow the word. One alone may be a chance in binary data, and counts as none."""
    row = _TEXT_ROW.fullmatch(line)
    size = len(row[1].split()) if row else 0
    return size if size > 1 else 0


def _text_rows(first: bytes, stream: BufferedReader, size: int, wanted: Container[bytes]) -> _Rows:
    for line in chain([first], stream):
        if not line.isspace():
            word = line.split(maxsplit=1)[0]
            if word in wanted:  # Some files hold entries of several words.
                word, *values = line.strip().rsplit(maxsplit=size)
            yield word, _numbers(values) if word in wanted else None


def _numbers(values: list[bytes]) -> Array:
    try:
        return np.array(list(map(float, values)), np.float32)
    except ValueError:
        return np.zeros(0)


def _binary_rows(data: bytes, stream: BufferedReader, size: int, wanted: Container[bytes]) -> _Rows:
    """A row is a word, a space and 32-bit floats. Some writers end it with a line break."""
    while True:
        start = 0
        while 0 <= (space := data.find(b" ", start)) < len(data) - 4 * size:
            word, start = data[start:space].lstrip(b"\n"), space + 1 + 4 * size
            yield word, np.frombuffer(data[space + 1 : start], "<f4") if word in wanted else None
        if len(data) - start > MAX_RECORD or not (more := stream.read(_CHUNK)):
            return
        data = data[start:] + more

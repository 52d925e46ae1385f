"""Many articles as arrays of tokens.

A kernel cuts the bytes at ASCII spaces and punctuation and numbers the distinct chunks. The rules in
`tokens.py` then run once for each distinct chunk that is not a plain word.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import kernel
from glassvec.text import tokens as rules

# A separator stays inside a chunk between digits. Any byte past ASCII may turn out to be part of a digit.
_SPACE, _MARK, _INNER, _DIGIT, _SEPARATOR = range(5)
_CLASSES = np.full(256, _MARK, np.uint8)
_CLASSES[:33] = _CLASSES[127] = _SPACE
_CLASSES[65:91] = _CLASSES[97:123] = _CLASSES[[ord("-"), ord("'")]] = _INNER
_CLASSES[48:58] = _CLASSES[128:] = _DIGIT
_CLASSES[[ord("."), ord(",")]] = _SEPARATOR
_NEWLINE = 10


@dataclass(frozen=True)
class Texts:
    forms: list[bytes]
    """The distinct tokens, in UTF-8."""
    tokens: Array
    """Indexes into `forms`."""
    spans: Array
    """Article i has its title at `spans[2i]:spans[2i+1]` and its abstract from there to `spans[2i+2]`."""

    def __len__(self) -> int:
        return len(self.spans) // 2

    def word_counts(self) -> Array:
        """Words in each title and abstract, stop words and numbers included, as an array of pairs."""
        is_word = np.array([form.decode()[0].isalnum() for form in self.forms], bool)
        return np.diff(starts_of(is_word[self.tokens])[self.spans]).reshape(-1, 2)

    def select(self, wanted: Array) -> "Texts":
        sizes = np.diff(self.spans)
        kept = np.repeat(wanted, 2)
        return _tidy(self.forms, self.tokens[np.repeat(kept, sizes)], starts_of(sizes[kept]))


def tokenize(articles: Iterable[tuple[str, str]]) -> Texts:
    """Tokenize pairs of title and abstract."""
    encoded = [rules.prepared(text).encode(errors="surrogatepass") for text in chain.from_iterable(articles)]
    data = np.frombuffer(bytearray(b"\n").join([*encoded, b" "]), np.uint8)
    ends = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
    distinct, chunks, spans = _cut(data, ends, _CLASSES)
    pieces = [(chunk,) if chunk.isalnum() else _split(chunk) for chunk in distinct.tobytes().split(b"\n")[:-1]]
    forms, numbers = _number(list(chain.from_iterable(pieces)))
    starts = starts_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
    return _tidy(forms, *_expand(chunks, spans, starts, numbers))


def concatenate(parts: Sequence[Texts]) -> Texts:
    forms, numbers = _number([form for part in parts for form in part.forms])
    firsts = starts_of(np.array([len(part.forms) for part in parts]))
    tokens = [numbers[first:][part.tokens] for first, part in zip(firsts, parts, strict=False)]
    sizes = np.concatenate([np.diff(part.spans) for part in parts])
    return _tidy(forms, np.concatenate(tokens), starts_of(sizes))


@lru_cache(1 << 18)
def _split(chunk: bytes) -> tuple[bytes, ...]:
    return tuple(map(str.encode, rules.split(chunk.decode(errors="surrogatepass"))))


def _number(forms: list[bytes]) -> tuple[list[bytes], Array]:
    numbers = dict(zip(dict.fromkeys(forms), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, forms), np.uint32, len(forms))


def _tidy(forms: list[bytes], tokens: Array, spans: Array) -> Texts:
    """Drop unused forms and number the rest by frequency, which makes the tokens compress well."""
    uses = np.bincount(tokens, minlength=len(forms))
    order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    numbers = np.empty(len(forms), np.uint32)
    numbers[order] = np.arange(len(order))
    return Texts(list(map(forms.__getitem__, order.tolist())), numbers[tokens], spans)


@kernel
def _cut(data: Array, ends: Array, classes: Array) -> tuple[Array, Array, Array]:
    """The distinct chunks (a line each), every chunk's number, and where each text's chunks start."""
    slots = 1024
    while slots < len(data) // 16:
        slots *= 2
    newest = np.full(slots, -1, np.int32)  # A hash table whose chains run through `older`.
    older = np.empty(len(data), np.int32)
    places = np.empty(len(data) + 1, np.int64)
    distinct = np.empty(2 * len(data), np.uint8)
    chunks = np.empty(len(data), np.uint32)
    spans = np.zeros(len(ends) + 1, np.int64)
    places[0] = known = total = at = 0
    for text in range(len(ends)):
        while at < ends[text]:
            start, kind = at, classes[data[at]]
            at += 1
            if kind == _SPACE:
                continue
            digest = np.uint64(data[start])
            while kind in (_INNER, _DIGIT):
                following = classes[data[at]]
                if following == _SEPARATOR and kind == _DIGIT and classes[data[at + 1]] == _DIGIT:
                    following = _INNER
                elif following != _INNER and following != _DIGIT:
                    break
                digest = digest * np.uint64(131) + np.uint64(data[at])
                kind = following
                at += 1
            size = at - start
            slot = np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & (slots - 1)
            number = np.int64(newest[slot])
            while number >= 0:
                place = places[number]
                if places[number + 1] - place == size + 1:
                    same = 0
                    while same < size and distinct[place + same] == data[start + same]:
                        same += 1
                    if same == size:
                        break
                number = older[number]
            if number < 0:
                number, place = np.int64(known), places[known]
                older[number], newest[slot] = newest[slot], number
                for index in range(size):
                    distinct[place + index] = data[start + index]
                distinct[place + size] = _NEWLINE
                known += 1
                places[known] = place + size + 1
            chunks[total] = number
            total += 1
        spans[text + 1] = total
    return distinct[: places[known]], chunks[:total], spans


@kernel
def _expand(chunks: Array, spans: Array, starts: Array, numbers: Array) -> tuple[Array, Array]:
    """Replace each chunk with its tokens, `numbers[starts[chunk]:starts[chunk + 1]]`."""
    total = 0
    for chunk in chunks:
        total += starts[chunk + 1] - starts[chunk]
    tokens = np.empty(total, np.uint32)
    new_spans = np.zeros(len(spans), np.int64)
    total = 0
    for text in range(len(spans) - 1):
        for chunk in chunks[spans[text] : spans[text + 1]]:
            for index in range(starts[chunk], starts[chunk + 1]):
                tokens[total] = numbers[index]
                total += 1
        new_spans[text + 1] = total
    return tokens, new_spans

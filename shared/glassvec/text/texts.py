"""Many articles as arrays of tokens.

A kernel cuts the bytes at ASCII spaces and punctuation. Most of these chunks are tokens as they stand. The rules in
`tokens.py` run once for each distinct chunk that still holds a hyphen, an apostrophe or a character past ASCII.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import kernel
from glassvec.text import tokens as rules
from glassvec.text.strings import Numbering, Strings

# A separator stays inside a chunk between digits. Any byte past ASCII may turn out to be part of a digit.
_VISIBLE, _INNER, _DIGIT, _SEPARATOR, _NEEDS_RULES = 1, 2, 4, 8, 16
# By the rules, a hyphen between letters is as a space. Only `5's-ht` and `2-year-old` could differ.
_HYPHEN, _NOT_S, _NOT_O = 32, 64, 128
_CLASSES = np.zeros(256, np.uint8)
_CLASSES[33:127] = _VISIBLE
_CLASSES[np.r_[65:91, 97:123]] |= _INNER | _NOT_S | _NOT_O
_CLASSES[list(b"sS")] ^= _NOT_S
_CLASSES[list(b"oO")] ^= _NOT_O
_CLASSES[ord("-")] |= _HYPHEN
_CLASSES[48:58] |= _INNER | _DIGIT
_CLASSES[list(b"-'")] |= _INNER | _NEEDS_RULES
_CLASSES[list(b".,")] |= _SEPARATOR
_CLASSES[128:] = _VISIBLE | _INNER | _DIGIT | _NEEDS_RULES
_AT_ONCE = 512
"""Texts. Their scratch arrays then stay in the cache, and need no fresh pages."""
_COMMON = 4096
_SHORT_CHUNK = 64
"""Longer ones are not remembered. In a script without spaces, a chunk is a whole text."""


@dataclass(frozen=True)
class Texts:
    distinct: Strings
    """The distinct tokens, or forms."""
    tokens: Array
    """Indexes into the forms."""
    spans: Array
    """Article i has its title at `spans[2i]:spans[2i+1]` and its abstract from there to `spans[2i+2]`."""

    def __len__(self) -> int:
        return len(self.spans) // 2

    @cached_property
    def forms(self) -> list[bytes]:
        """The distinct tokens as a list, in UTF-8."""
        return self.distinct.encoded()

    def word_counts(self) -> Array:
        """Words in each title and abstract, stop words and numbers included, as an array of pairs."""
        characters = np.frombuffer(f"\n{self.distinct.lines().tobytes().decode()}".encode("utf-32-le"), "<u4")
        firsts = characters[1:][characters[:-1] == ord("\n")]
        return _sum_by_text(np.strings.isalnum(firsts.view("<U1")), self.tokens, self.spans).reshape(-1, 2)

    def select(self, wanted: Array) -> "Texts":
        sizes = np.diff(self.spans)
        kept = np.repeat(wanted, 2)
        return _tidy(self.distinct, self.tokens[np.repeat(kept, sizes)], starts_of(sizes[kept]))


def tokenize(articles: Iterable[tuple[str, str]]) -> Texts:
    """Tokenize pairs of title and abstract."""
    forms = Numbering()
    chunks, spans = _chunks(chain.from_iterable(articles), forms)

    distinct = forms[:]
    classes = np.bitwise_or.reduceat(_CLASSES[distinct.lines()], distinct.starts)
    needs_rules = classes & _NEEDS_RULES > 0
    split = [
        (_remembered if len(chunk) <= _SHORT_CHUNK else _split)(chunk) for chunk in distinct[needs_rules].encoded()
    ]
    pieces = Strings.from_lines(np.frombuffer(bytearray().join(split), np.uint8))
    sizes = np.ones(len(distinct), np.int64)
    sizes[needs_rules] = np.diff(np.searchsorted(pieces.starts, starts_of(_lengths(split))))
    numbers = np.repeat(np.arange(len(distinct), dtype=np.uint32), sizes)
    numbers[np.repeat(needs_rules, sizes)] = forms.add(pieces)
    return _tidy(forms[:], *_expand(chunks, spans, starts_of(sizes), numbers))


def concatenate(parts: Sequence[Texts]) -> Texts:
    forms = Numbering()
    tokens = [forms.add(part.distinct).view(np.uint32)[part.tokens] for part in parts]
    sizes = np.concatenate([np.diff(part.spans) for part in parts])
    return _tidy(forms[:], np.concatenate(tokens), starts_of(sizes))


def _chunks(texts: Iterator[str], forms: Numbering) -> tuple[Array, Array]:
    """The number of each chunk, and each text's first chunk."""
    chunks, sizes = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    while encoded := [rules.prepared(text).encode(errors="surrogatepass") for text in islice(texts, _AT_ONCE)]:
        data = np.frombuffer(bytearray(b"\n").join([*encoded, b" "]), np.uint8)
        starts, ends, spans = _cut(data, starts_of(_lengths(encoded) + 1), _CLASSES)
        chunks.append(forms.add(Strings(data, starts, ends)))
        sizes.append(np.diff(spans))
    return np.concatenate(chunks).view(np.uint32), starts_of(np.concatenate(sizes))


def _lengths(strings: list[bytes]) -> Array:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def _split(chunk: bytes) -> bytes:
    """A line for each token."""
    return "\n".join([*rules.split(chunk.decode(errors="surrogatepass")), ""]).encode()


_remembered = lru_cache(1 << 18)(_split)


def _tidy(forms: Strings, tokens: Array, spans: Array) -> Texts:
    """Drop unused forms and number the rest by frequency, which makes the tokens compress well. Changes `tokens`."""
    return Texts(forms[_renumber(tokens, len(forms))], tokens, spans)


@kernel
def _cut(data: Array, edges: Array, classes: Array) -> tuple[Array, Array, Array]:
    """Where each chunk starts and ends, and each text's first chunk. No loop has a branch to mispredict."""
    starts, ends = np.empty(len(data), np.uint32), np.empty(len(data), np.uint32)
    kinds, roles = np.empty(len(data) + 1, np.uint8), np.empty(len(data), np.uint8)
    spans = np.zeros(len(edges), np.int64)
    started = ended = np.uint64(0)
    kinds[0] = roles[0] = 0  # Both stand one place behind the text.
    for text in range(len(edges) - 1):
        first, size = np.uint64(edges[text]), edges[text + 1] - edges[text]
        for at in range(size + 1):
            kinds[at + 1] = classes[data[first + np.uint64(at)]]
        for at in range(size):
            before, kind, after = kinds[at], kinds[at + 1], kinds[at + 2]
            is_space = (kind & _HYPHEN > 0) & (before & _NOT_S > 0) & (after & _NOT_O > 0)
            is_joint = (kind & _SEPARATOR > 0) & (before & after & _DIGIT > 0)
            roles[at + 1] = 0 if is_space else kind | _INNER if is_joint else kind
        for at in range(size):
            before, role = roles[at], roles[at + 1]
            kinds[at + 1] = 0 if before & role & _INNER else role & _VISIBLE | (before & _VISIBLE) << 1
        for at in range(size):
            marks = kinds[at + 1]
            starts[started] = ends[ended] = first + np.uint64(at)
            started, ended = started + np.uint64(marks & 1), ended + np.uint64(marks >> 1)
        spans[text + 1] = started
    return starts[:started], ends[:ended], spans


@kernel
def _expand(chunks: Array, spans: Array, starts: Array, numbers: Array) -> tuple[Array, Array]:
    """Replace each chunk with its tokens, `numbers[starts[chunk]:starts[chunk + 1]]`."""
    room = 0
    for at in range(len(chunks)):
        room += starts[chunks[at] + 1] - starts[chunks[at]]
    tokens = np.empty(room, np.uint32)
    new_spans = np.zeros(len(spans), np.int64)
    total = np.uint64(0)
    for text in range(len(spans) - 1):
        for at in range(np.uint64(spans[text]), np.uint64(spans[text + 1])):
            index, end = np.uint64(starts[chunks[at]]), np.uint64(starts[chunks[at] + 1])
            while index < end:
                tokens[total] = numbers[index]
                total, index = total + np.uint64(1), index + np.uint64(1)
        new_spans[text + 1] = total
    return tokens, new_spans


@kernel
def _renumber(tokens: Array, size: int) -> Array:
    """Gives the old number of each form that is used. It is a counting sort, in which the commonest few tie."""
    uses = np.zeros(size, np.int64)
    for at in range(len(tokens)):
        uses[tokens[at]] += 1
    places = np.zeros(_COMMON + 2, np.int64)
    for form in range(size):
        uses[form] = _COMMON - min(uses[form], _COMMON)
        places[uses[form] + 1] += 1
    for rarity in range(_COMMON + 1):
        places[rarity + 1] += places[rarity]
    used = places[_COMMON]
    order, numbers = np.empty(size, np.int64), np.empty(size, np.uint32)
    for form in range(size):
        numbers[form], order[places[uses[form]]] = places[uses[form]], form
        places[uses[form]] += 1
    for at in range(len(tokens)):
        tokens[at] = numbers[tokens[at]]
    return order[:used]


@kernel
def _sum_by_text(values: Array, tokens: Array, spans: Array) -> Array:
    sums = np.empty(len(spans) - 1, np.int64)
    for text in range(len(sums)):
        total = 0
        for at in range(np.uint64(spans[text]), np.uint64(spans[text + 1])):
            total += values[tokens[at]]
        sums[text] = total
    return sums

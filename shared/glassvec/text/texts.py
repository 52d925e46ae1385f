"""Many articles as arrays of tokens.

A kernel cuts the bytes at ASCII spaces and punctuation. Most of these chunks are tokens as they stand. The rules in
`tokens.py` run once for each distinct chunk that holds a hyphen, an apostrophe or a character past ASCII.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import kernel
from glassvec.text import tokens as rules
from glassvec.text.strings import Numbering, Strings

# A separator stays inside a chunk between digits. Any byte past ASCII may turn out to be part of a digit.
_VISIBLE, _INNER, _DIGIT, _SEPARATOR, _NEEDS_RULES = 1, 2, 4, 8, 16
_CLASSES = np.zeros(256, np.uint8)
_CLASSES[33:127] = _VISIBLE
_CLASSES[np.r_[65:91, 97:123]] |= _INNER
_CLASSES[48:58] |= _INNER | _DIGIT
_CLASSES[list(b"-'")] |= _INNER | _NEEDS_RULES
_CLASSES[list(b".,")] |= _SEPARATOR
_CLASSES[128:] = _VISIBLE | _INNER | _DIGIT | _NEEDS_RULES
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
    encoded = [rules.prepared(text).encode(errors="surrogatepass") for text in chain.from_iterable(articles)]
    data = np.frombuffer(bytearray(b"\n").join([*encoded, b" "]), np.uint8)
    starts, ends, spans = _cut(data, starts_of(_lengths(encoded) + 1), _CLASSES)
    forms = Numbering()
    chunks = forms.add(Strings(data, starts, ends)).view(np.uint32)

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
    """Where each chunk starts and ends, and each text's first chunk. The loop has no branch to mispredict."""
    starts, ends = np.empty(len(data), np.uint32), np.empty(len(data), np.uint32)
    spans = np.zeros(len(edges), np.int64)
    started = ended = np.uint64(0)
    before, kind, was_inner = np.int64(0), np.int64(classes[data[0]]), False
    for text in range(len(edges) - 1):
        for at in range(np.uint64(edges[text]), np.uint64(edges[text + 1])):
            after = np.int64(classes[data[at + np.uint64(1)]])
            is_inner = (kind & _INNER | kind & (before & after & _DIGIT) * (_SEPARATOR // _DIGIT)) != 0
            is_edge = np.int64(not is_inner & was_inner)
            starts[started] = ends[ended] = at
            started += np.uint64(is_edge & kind)
            ended += np.uint64(is_edge & before)
            before, kind, was_inner = kind, after, is_inner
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

"""The meanings of tokens as arrays, worked out once in a process for each distinct token."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np

from glassvec.arrays import Array
from glassvec.text.strings import Numbering, Strings
from glassvec.text.texts import Texts
from glassvec.text.words import LONGEST_WORD, PART, PARTS, WORD, meaning

_MOST_FORMS, _MOST_BYTES = 4_000_000, 100_000_000
"""Past either, a process starts a new lexicon. One token can be as long as a whole text."""


class Lexicon:
    """Gives a token's flags, and codes for its word and spelling. Codes hold in this lexicon only."""

    def __init__(self, stopwords: frozenset[str]) -> None:
        self.stopwords = stopwords
        self._lock = threading.Lock()
        self._forms, self._codes = Numbering(), Numbering()
        self._codes.add(Strings.of(["", *PARTS, *stopwords]))
        self._first_word = len(self._codes)
        self._meanings, self._learned = np.zeros((0, 3), np.int32), 0
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._learned > _MOST_FORMS or self._bytes > _MOST_BYTES

    def spell(self, codes: Array) -> Strings:
        """The text of each code."""
        with self._lock:
            return self._codes[codes]

    def look_up(self, forms: Strings) -> Array:
        """A row for each form: its flags and its two codes."""
        with self._lock:
            numbers = self._forms.add(forms)
            if len(self._forms) > self._learned:
                self._learn()
            return self._meanings.take(numbers, axis=0)

    def _learn(self) -> None:
        lines = self._forms[self._learned :].lines()
        forms = Strings.from_lines(lines)
        rows = np.zeros((len(forms), 3), np.int32)
        plain, lowered = _plain_words(forms)
        rows[:, 0], rows[plain, 1:] = WORD, self._codes.add(lowered)[:, None]
        others = np.flatnonzero(rows[:, 1] < self._first_word)
        # Flat, because tuples that pile up set off the garbage collector.
        found: list[Any] = [*chain.from_iterable(map(meaning, forms[others].decoded(), repeat(self.stopwords)))]
        rows[others] = np.transpose([found[::3], *(self._codes.add(Strings.of(found[at::3])) for at in (1, 2))])
        if len(self._forms) > len(self._meanings):
            self._meanings = np.concatenate([self._meanings, np.zeros((len(self._forms), 3), np.int32)])
        self._meanings[self._learned : len(self._forms)] = rows
        self._learned, self._bytes = len(self._forms), self._bytes + len(lines)

    def table(self, strings: Sequence[str], values: Sequence[int]) -> Array:
        """A table from code to value, to be read with `take(codes, mode="clip")`. Other codes give -1."""
        with self._lock:
            codes = self._codes.add(Strings.of(strings))
            table = np.full(len(self._codes) + 1, -1, np.int32)
        table[codes] = values
        return table


def _plain_words(lines: Strings) -> tuple[Array, Strings]:
    """Forms like `liver` and `Liver`, which are half of all, and their lower case.

    That is all they mean, unless they are stop words or parts, so they need no call to `meaning`.
    """
    data, sizes = lines.data.copy(), lines.ends - lines.starts
    data[lines.starts] |= ord("a") - ord("A")
    letters = np.add.reduceat((data >= ord("a")) & (data <= ord("z")), lines.starts, dtype=np.uint32)
    plain = (letters == sizes) & (sizes > 2) & (sizes <= LONGEST_WORD) & (data[lines.ends - 1] != ord("s"))
    return plain, Strings(data, lines.starts, lines.ends)[plain]


@dataclass(frozen=True)
class Meanings:
    """For each form of some texts: its flags, and the codes of its word and spelling (0 if it is no word)."""

    lexicon: Lexicon
    flags: Array
    words: Array
    spellings: Array
    parts: Array
    """The index in `PARTS`, or -1."""

    @property
    def codes(self) -> Array:
        """Of the word or the part."""
        codes: Array = self.words + self.parts + 1
        return codes


_lexicons: dict[frozenset[str], Lexicon] = {}
_choosing = threading.Lock()


def meanings_of(texts: Texts, stopwords: frozenset[str]) -> Meanings:
    with _choosing:
        lexicon = _lexicons.get(stopwords)
        if lexicon is None or lexicon.is_full:
            lexicon = _lexicons[stopwords] = Lexicon(stopwords)
    flags, first, spellings = np.ascontiguousarray(lexicon.look_up(texts.distinct).T)
    is_part = (flags & PART) > 0  # The parts have the codes from 1 on.
    return Meanings(lexicon, flags.astype(np.uint8), first * ~is_part, spellings, first * is_part - 1)

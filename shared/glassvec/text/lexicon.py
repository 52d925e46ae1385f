"""The meanings of tokens as arrays, worked out once in a process for each distinct token."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array
from glassvec.text.texts import Texts
from glassvec.text.words import PART, PART_INDEX, meaning

_MOST_FORMS = 2_000_000
_CODE_BITS = 28
_CODE_MASK = (1 << _CODE_BITS) - 1


class Lexicon(dict[bytes, int]):
    """Maps a token to its flags and to codes for its word and spelling. Codes hold in this lexicon only."""

    def __init__(self, stopwords: frozenset[str]) -> None:
        self.stopwords = stopwords
        self.strings = [""]
        self._codes = {"": 0}
        self._lock = threading.Lock()

    def __missing__(self, form: bytes) -> int:
        flags, word, spelling = meaning(form.decode(), self.stopwords)
        with self._lock:
            first = PART_INDEX[word] if flags & PART else self._code(word)
            self[form] = packed = (flags << _CODE_BITS | first) << _CODE_BITS | self._code(spelling)
        return packed

    def _code(self, string: str) -> int:
        code = self._codes.setdefault(string, len(self.strings))
        if code == len(self.strings):
            self.strings.append(string)
        return code

    def table(self, strings: Sequence[str], values: Sequence[int]) -> Array:
        """A table from code to value, to be read with `take(codes, mode="clip")`. Other codes give -1."""
        with self._lock:
            codes = list(map(self._code, strings))
            table = np.full(len(self.strings) + 1, -1, np.int32)
        table[codes] = values
        return table


@dataclass(frozen=True)
class Meanings:
    """For each form of some texts: its flags, and the codes of its word and spelling (0 if it is no word)."""

    lexicon: Lexicon
    flags: Array
    words: Array
    spellings: Array
    parts: Array
    """The index in `PARTS`, or -1."""


_lexicons: dict[frozenset[str], Lexicon] = {}


def meanings_of(texts: Texts, stopwords: frozenset[str]) -> Meanings:
    lexicon = _lexicons.get(stopwords)
    if lexicon is None or len(lexicon) > _MOST_FORMS:
        lexicon = _lexicons[stopwords] = Lexicon(stopwords)
    packed = np.fromiter(map(lexicon.__getitem__, texts.forms), np.int64, len(texts.forms))
    flags = (packed >> 2 * _CODE_BITS).astype(np.uint8)
    first = (packed >> _CODE_BITS & _CODE_MASK).astype(np.int32)
    is_part = (flags & PART) > 0
    spellings = (packed & _CODE_MASK).astype(np.int32)
    return Meanings(lexicon, flags, np.where(is_part, 0, first), spellings, np.where(is_part, first, -1))

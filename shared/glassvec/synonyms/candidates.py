"""The pairs of terms that are worth scoring."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.synonyms.numbering import keys_of, pair_keys
from glassvec.text.strings import Strings, numbering_of

Terms = tuple[str, str]
"""A pair's two terms in order. Each is in lower case, with a space between its tokens."""
Sides = tuple[Strings, Strings]
"""Many pairs: one term of each, and the other."""


@dataclass(frozen=True)
class Candidates:
    """Pair i is `terms[first[i]]` and `terms[second[i]]`. Terms and pairs are in order of their text."""

    terms: Strings
    articles: Array
    """For each term: the articles that hold exactly this spelling."""
    first: Array
    second: Array

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def words(self) -> list[str]:
        """The terms as a list."""
        return self.terms.decoded()

    @cached_property
    def letters(self) -> Array:
        """The length of each term."""
        return np.fromiter(map(len, self.words), np.int64, len(self.words))

    @property
    def sides(self) -> Sides:
        return self.terms[self.first], self.terms[self.second]

    def pairs(self, rows: Array | slice = slice(None)) -> list[Terms]:
        return list(zip(self.terms[self.first[rows]].decoded(), self.terms[self.second[rows]].decoded(), strict=True))

    def rows_of(self, pairs: Sides) -> Array:
        """Where each of these pairs is, whichever of its terms comes first, or -1."""
        keys, wanted = keys_of(self.first, self.second), pair_keys(*map(numbering_of(self.terms).find, pairs))
        rows = np.searchsorted(keys, wanted)
        return np.where((rows < len(keys)) & (np.append(keys, 0)[rows] == wanted), rows, -1)

    def select(self, rows: Array) -> tuple["Candidates", Array]:
        """These pairs alone, and the places that their terms have here."""
        sides, is_used = np.stack([self.first[rows], self.second[rows]]), np.zeros(len(self.terms), bool)
        is_used[sides] = True
        used = np.flatnonzero(is_used)
        return Candidates(self.terms[used], self.articles[used], *(is_used.cumsum(dtype=np.int32) - 1)[sides]), used

    def to_arrays(self) -> Arrays:
        return {"terms": self.terms.lines(), "articles": self.articles, "first": self.first, "second": self.second}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Candidates":
        return cls(Strings.from_lines(arrays["terms"]), arrays["articles"], arrays["first"], arrays["second"])


def in_order(one: str, other: str) -> Terms:
    return (one, other) if one < other else (other, one)


def sides_of(pairs: Collection[Terms]) -> Sides:
    return Strings.of([one for one, _ in pairs]), Strings.of([other for _, other in pairs])

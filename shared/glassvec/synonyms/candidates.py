"""The pairs of terms that are worth scoring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from glassvec.arrays import Array, Arrays, from_lines, to_lines

Terms = tuple[str, str]
"""A pair's two terms in order. Each is in lower case, with a space between its tokens."""


@dataclass(frozen=True)
class Candidates:
    """Pair i is `words[first[i]]` and `words[second[i]]`. A "word" may be a phrase."""

    words: list[str]
    articles: Array
    """For each word: the articles that hold exactly this spelling."""
    first: Array
    second: Array

    @classmethod
    def of(cls, pairs: Iterable[Terms], articles: Mapping[str, int]) -> "Candidates":
        """Words and pairs are put in order of their text."""
        terms = list(chain.from_iterable(pairs))
        words = sorted(set(terms))
        places = {word: place for place, word in enumerate(words)}
        sides = np.fromiter(map(places.__getitem__, terms), np.int32, len(terms)).reshape(-1, 2).T
        first, second = np.ascontiguousarray(sides[:, np.lexsort(sides[::-1])])
        return cls(words, np.array([articles[word] for word in words], np.int64), first, second)

    def __len__(self) -> int:
        return len(self.first)

    def pairs(self) -> list[Terms]:
        first, second = (map(self.words.__getitem__, side.tolist()) for side in (self.first, self.second))
        return list(zip(first, second, strict=True))

    def to_arrays(self) -> Arrays:
        return vars(self) | {"words": from_lines(self.words)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Candidates":
        return cls(to_lines(arrays["words"]), arrays["articles"], arrays["first"], arrays["second"])


def in_order(one: str, other: str) -> Terms:
    return (one, other) if one < other else (other, one)


def pairs_within(keyed: Iterable[tuple[str, str]]) -> set[Terms]:
    """Given keys with their terms, the pairs of terms that share a key."""
    firsts: dict[str, str] = {}
    groups: dict[str, set[str]] = {}
    for key, term in keyed:
        if (first := firsts.setdefault(key, term)) != term:
            groups.setdefault(key, {first}).add(term)
    return {pair for group in groups.values() for pair in combinations(sorted(group), 2)}

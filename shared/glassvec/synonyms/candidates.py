"""The pairs of words that are worth scoring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array, Arrays, from_lines, to_lines


@dataclass(frozen=True)
class Candidates:
    """Pair i is `words[first[i]]` and `words[second[i]]`. Words and pairs are in order of their text."""

    words: list[str]
    articles: Array
    """For each word: the articles that hold exactly this spelling."""
    first: Array
    second: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], articles: Mapping[str, int]) -> "Candidates":
        """Each pair has its two words in order."""
        ordered = sorted(pairs)
        words = sorted({word for pair in ordered for word in pair})
        places = {word: place for place, word in enumerate(words)}
        first, second = (np.array([places[pair[side]] for pair in ordered], np.int32) for side in (0, 1))
        return cls(words, np.array([articles[word] for word in words], np.int64), first, second)

    def __len__(self) -> int:
        return len(self.first)

    def pairs(self) -> list[tuple[str, str]]:
        places = zip(self.first.tolist(), self.second.tolist(), strict=True)
        return [(self.words[first], self.words[second]) for first, second in places]

    def to_arrays(self) -> Arrays:
        return vars(self) | {"words": from_lines(self.words)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Candidates":
        return cls(to_lines(arrays["words"]), arrays["articles"], arrays["first"], arrays["second"])

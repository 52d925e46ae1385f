"""The live articles as lists of words, for as many passes as training takes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.errors import GlassvecError
from glassvec.progress import Advance
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import Texts
from glassvec.text.words import default_stopwords

if TYPE_CHECKING:
    from glassvec.batch import Corpus


class Sentences:
    """An article is one sentence: its words as synonyms spell them, without stop words, numbers and rare words."""

    def __init__(self, corpus: "Corpus", min_count: int) -> None:
        self._corpus = corpus
        counts: Counter[str] = Counter()
        for texts in self._segments():
            for word, uses in zip(_spellings(texts), np.bincount(texts.tokens).tolist(), strict=True):
                counts[word] += uses
        self.counts = {word: uses for word, uses in counts.most_common() if word and uses >= min_count}
        """The commonest word first."""
        if not self.counts:
            raise GlassvecError(f"No word occurs {min_count} times in these {len(corpus):,} articles. Add more.")

    def __len__(self) -> int:
        return len(self._corpus)

    def numbered(self) -> Iterator[tuple[Array, Array]]:
        """For each segment: its words as places in `counts`, and where each article starts among them."""
        places = {word: place for place, word in enumerate(self.counts)}
        return (numbered(texts, places) for texts in self._segments())

    def spelled(self, advance: Advance) -> Iterator[list[str]]:
        vocabulary = np.array(list(self.counts), object)
        for words, starts in self.numbered():
            for start, end in pairwise(starts):
                yield vocabulary[words[start:end]].tolist()
                advance(1)

    def _segments(self) -> Iterator[Texts]:
        for name in self._corpus.segments:
            segment, live = self._corpus.articles(name)
            yield segment.texts.select(live)


@dataclass(frozen=True)
class Passes:
    """gensim iterates once for each epoch."""

    start: Callable[[], Iterator[Any]]

    def __iter__(self) -> Iterator[Any]:
        return self.start()


def numbered(texts: Texts, places: Mapping[str, int]) -> tuple[Array, Array]:
    """The places of the words that have one, and where each article starts among them."""
    words = np.array([places.get(word, -1) for word in _spellings(texts)], np.int32)[texts.tokens]
    return words[words >= 0], starts_of(words >= 0)[texts.spans[::2]]


def _spellings(texts: Texts) -> list[str]:
    """For each form. It is empty if the form is no word."""
    meanings = meanings_of(texts, default_stopwords())
    return meanings.lexicon.spell(meanings.spellings).decoded()

"""A finished model: terms and their vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import orjson

from glassvec.arrays import Array, Arrays, from_lines, to_lines
from glassvec.model.implicit import Summer
from glassvec.model.search import RECIPE, Recipe, Searcher
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import Ranker, Vectors
from glassvec.model.vocabulary import TermCounts, TermSets, Vocabulary
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import Texts


@dataclass(frozen=True)
class TermModel:
    number: int
    space: str
    """Names the id space: an id means the same term in every model of one space."""
    articles: int
    settings: ModelSettings
    vocabulary: Vocabulary
    frequencies: Array
    """By id: the articles that hold the term."""
    mentions: Array
    """By id: the articles that hold a word, in a phrase or not, at all, in the title and in the abstract."""
    admitted: Array
    """By id: the number of the model in which the term last entered the vocabulary."""
    vectors: Vectors

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.vocabulary.alphabetical, self.settings.dimensions)

    @cached_property
    def _summer(self) -> Summer:
        return Summer(self.vectors, self._ranker)

    @cached_property
    def _searcher(self) -> Searcher:
        return self.searcher(RECIPE)

    @cached_property
    def names(self) -> Array:
        """The terms by id, as an array that ids can index."""
        return np.array(self.vocabulary.terms, object)

    def terms_of(self, texts: Texts, wanted: Array) -> TermSets:
        return self.vocabulary.match(texts, meanings_of(texts, self.settings.stopwords), wanted)

    def counts_of(self, texts: Texts, wanted: Array) -> TermCounts:
        return self.vocabulary.count(texts, meanings_of(texts, self.settings.stopwords), wanted)

    def implicit_vectors(self, articles: TermSets) -> Vectors:
        return self._summer.vectors(articles)

    def search_vectors(self, texts: Texts, wanted: Array) -> Vectors:
        """Unit vectors for dot products, with float32 weights. One is empty if it is unwanted or has no known term."""
        return self._searcher.vectors(self.counts_of(texts, wanted))

    def searcher(self, recipe: Recipe) -> Searcher:
        statistics = self.articles, self.frequencies, self.mentions
        return Searcher(self.vocabulary, *statistics, self.vectors, self._ranker, recipe)

    def to_arrays(self) -> Arrays:
        facts = {"number": self.number, "space": self.space, "articles": self.articles}
        return {
            "facts": from_lines([orjson.dumps(facts | {"settings": self.settings.to_json()}).decode()]),
            "terms": from_lines(self.vocabulary.terms),
            "frequencies": self.frequencies,
            "mentions": self.mentions,
            "admitted": self.admitted,
            **self.vectors._asdict(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TermModel":
        facts = orjson.loads(arrays["facts"].tobytes())
        return cls(
            **facts | {"settings": ModelSettings.from_json(facts["settings"])},
            vocabulary=Vocabulary(to_lines(arrays["terms"])),
            frequencies=arrays["frequencies"],
            mentions=arrays["mentions"],
            admitted=arrays["admitted"],
            vectors=Vectors(*(arrays[name] for name in Vectors._fields)),
        )

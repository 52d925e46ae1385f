"""The paper's baseline for terms: the cosine of trained word vectors, which are summed for a phrase."""

from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from glassvec.arrays import Array
from glassvec.errors import GlassvecError
from glassvec.query.terms import DECIMALS, Neighbour, Terms
from glassvec.records.fields import shown
from glassvec.synonyms.word_vectors import read_vectors
from glassvec.text import tokens
from glassvec.text.words import WORD, default_stopwords, meaning


class Word2Vec:
    """Stop words and numbers are left out. A term with any other word that the file lacks has no vector."""

    def __init__(self, file: Path, typed: Iterable[str], terms: Terms | None = None) -> None:
        """It answers for the terms in `typed`. Neighbours and percentiles are among a model's `terms`."""
        forms, vocabulary = cache(_forms), terms.vocabulary.terms if terms else []
        words = {term: tokens.split(tokens.prepared(term)) for term in typed}
        self._file, self._terms = file, terms
        self._typed = {term: list(filter(None, map(forms, split))) for term, split in words.items()}
        self._vocabulary = [list(filter(None, map(forms, term.split()))) for term in vocabulary]
        wanted = {form for term in (*self._typed.values(), *self._vocabulary) for word in term for form in word}
        self._vectors = read_vectors(file, wanted)

    def score(self, one: str, other: str) -> float | None:
        first, second = self._unit(self._typed[one]), self._unit(self._typed[other])
        return None if first is None or second is None else round(float(first @ second), DECIMALS)

    def related(self, typed: str, top: int) -> list[Neighbour]:
        assert self._terms
        return self._terms.nearest(*self._scores(self._terms, typed), top)

    def percentile(self, typed: str, score: float) -> float:
        assert self._terms
        return self._terms.standing(*self._scores(self._terms, typed), score)

    def _scores(self, terms: Terms, typed: str) -> tuple[list[int], Array]:
        """The ids of what was typed, and its scores by id. NaN is a term that has no vector."""
        if (unit := self._unit(self._typed[typed])) is None:
            raise GlassvecError(f"{self._file} has no vector for {shown(typed)}.")
        return terms.lookup.parts(typed) or [], self._units @ unit

    def _unit(self, words: list[tuple[str, ...]]) -> Array | None:
        total = np.zeros(1)
        for forms in words:
            if (vector := next((self._vectors[form] for form in forms if form in self._vectors), None)) is None:
                return None
            total = total + vector
        length = (total @ total) ** 0.5
        return total / length if length else None

    @cached_property
    def _units(self) -> Array:
        units = np.full((len(self._vocabulary), len(next(iter(self._vectors.values())))), np.nan)
        for row, words in zip(units, self._vocabulary, strict=True):
            if (unit := self._unit(words)) is not None:
                row[:] = unit
        return units


def _forms(token: str) -> tuple[str, ...]:
    """How a file may spell it, the likeliest first. Nothing if it is no word."""
    flags, word, spelling = meaning(token, default_stopwords())
    return (spelling, token, token.lower(), word, token.upper()) if flags & WORD else ()

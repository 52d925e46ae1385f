"""The bounded sample of articles in which a pair's abstracts are looked for."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from glassvec.arrays import Array, starts_of
from glassvec.segments import NO_ABSTRACT, Segment

MOST_ARTICLES = 50_000
_MOST_TOKENS = 400 * MOST_ARTICLES


class Sample:
    """Articles as lower-case tokens, which is how the terms of pairs are spelt. An article is known by its row."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        self._numbers: dict[str, int] = {}
        tokens, sizes, pmids, eligibility, held = ([np.zeros(0, np.int32)] for _ in range(5))
        for segment in segments:
            texts = segment.texts
            numbers = [self._numbers.setdefault(form.decode().lower(), len(self._numbers)) for form in texts.forms]
            tokens.append(np.array(numbers, np.int32)[texts.tokens])
            sizes.append(np.diff(texts.spans))
            pmids.append(segment.pmids)
            eligibility.append(segment.eligibility)
            held.append(self._counts(tokens[-1], texts.spans[::2]).indices.astype(np.int32))
            if sum(map(len, tokens)) > _MOST_TOKENS:
                break
        self._tokens, self._spans = np.concatenate(tokens), starts_of(np.concatenate(sizes))
        self.pmids, self.has_abstract = np.concatenate(pmids), np.concatenate(eligibility) != NO_ABSTRACT
        articles = np.bincount(np.concatenate(held), minlength=len(self._numbers))
        is_word = np.array([token[0].isalnum() for token in self._numbers], bool)
        self._rarities = np.log((1 + len(self)) / (1 + articles)) * is_word

    def __len__(self) -> int:
        return len(self.pmids)

    def may_hold(self, term: str) -> bool:
        """Whether each of its tokens occurs. This scans nothing."""
        return all(token in self._numbers for token in term.split())

    def holding(self, term: str) -> Array:
        """The rows of the articles that hold it."""
        if not self.may_hold(term):
            return np.zeros(0, np.int64)
        first, *rest = (self._numbers[token] for token in term.split())
        places = np.flatnonzero(self._tokens == first)
        for step, number in enumerate(rest, 1):
            places = places[self._tokens.take(places + step, mode="clip") == number]
        fields = np.searchsorted(self._spans, places, side="right") - 1
        return np.unique(fields[places + len(rest) < self._spans[fields + 1]] // 2)

    def nearest(self, rows: Array, among: Array) -> Array:
        """For each row, the one of `among` with the highest cosine of TF-IDF vectors."""
        return np.asarray(among[(self._vectors(rows) @ self._vectors(among).T).toarray().argmax(axis=1)])

    def _vectors(self, rows: Array) -> csr_array:
        tokens = [self._tokens[self._spans[2 * row] : self._spans[2 * row + 2]] for row in rows.tolist()]
        vectors = self._counts(np.concatenate(tokens), starts_of(np.array(list(map(len, tokens)))))
        vectors.data = (1 + np.log(vectors.data)) * self._rarities[vectors.indices]
        lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1)).clip(min=1e-9)
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        return vectors

    def _counts(self, tokens: Array, starts: Array) -> csr_array:
        counts = csr_array((np.ones(len(tokens)), tokens, starts), (len(starts) - 1, len(self._numbers)), copy=True)
        counts.sum_duplicates()
        return counts

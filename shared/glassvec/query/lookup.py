"""From what someone typed to the terms of a model."""

from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from glassvec.arrays import Array
from glassvec.errors import GlassvecError, UnknownTerm
from glassvec.model.vocabulary import Kind, Vocabulary, kind_of
from glassvec.query.texts import check_encoding
from glassvec.text import tokens
from glassvec.text.words import PART, WORD, meaning

MAX_TERM = 300
"""Characters of a typed term."""
_LONGEST_PHRASE = 3
_SUGGESTIONS = 3


class Term(NamedTuple):
    term: str
    id: int
    kind: Kind
    articles: int
    """The articles that hold it outside longer phrases."""


class Lookup:
    def __init__(self, vocabulary: Vocabulary, frequencies: Array, stopwords: frozenset[str]) -> None:
        self._vocabulary, self._frequencies, self._stopwords = vocabulary, frequencies, stopwords

    def describe(self, term: int) -> Term:
        text = self._vocabulary.terms[term]
        return Term(text, term, kind_of(text), int(self._frequencies[term]))

    def find(self, typed: str) -> list[int]:
        """The term, in any case or number. For a phrase that is no term, the terms that it is made of."""
        if (parts := self.parts(typed)) is None:
            if phrases := self._phrases_with(typed):
                raise UnknownTerm(typed, phrases, "occurs only inside longer terms")
            raise UnknownTerm(typed, self.suggest(typed))
        return parts

    def parts(self, typed: str) -> list[int] | None:
        """As `find`, but None if a word is unknown: the rest of a phrase can mean something else."""
        if len(typed) > MAX_TERM:
            raise GlassvecError(f"A term has at most {MAX_TERM} characters, and this one has {len(typed):,}.")
        check_encoding(typed)
        forms = _forms(typed)
        if (whole := self._id([form for form in forms if form[0].isalnum()], " ".join(typed.split()))) is not None:
            return [whole]
        parts, covered = [], 0
        for at, form in enumerate(forms):  # As in articles: at each token, the longest term that reaches further.
            for end in range(min(at + _LONGEST_PHRASE, len(forms)), max(at, covered), -1):
                if (end > at + 1 or self._is_word(form)) and (term := self._id(forms[at:end])) is not None:
                    parts.append(term)
                    covered = end
                    break
            if covered <= at and self._is_word(form):
                return None
        return list(dict.fromkeys(parts)) or None

    def left_out(self, typed: str) -> list[str]:
        """The numbers and letters that are in none of its parts, as the 13 of `trisomy 13` if that is no term."""
        flags = {form: meaning(form, self._stopwords).flags for form in _forms(typed)}
        loose = [form for form in flags if flags[form] & PART or (form[0].isdigit() and not flags[form])]
        terms = map(self._vocabulary.terms.__getitem__, (loose and self.parts(typed)) or [])
        kept = " ".join(terms).lower().split()
        return [form for form in loose if form.lower() not in kept]

    def suggest(self, typed: str) -> list[str]:
        """Terms that are spelt nearly so. In a phrase, only the first unknown word is corrected."""
        words = typed[:MAX_TERM].lower().split()
        unknown = next((word for word in words if self._is_word(word) and not self.parts(word)), " ".join(words))
        most = 1 + (len(unknown) > 4) + (len(unknown) > 9)
        close = process.extract(unknown, self._commonest, scorer=OSA.distance, score_cutoff=most, limit=_SUGGESTIONS)
        words = words if unknown in words else [unknown]
        return [" ".join(term if word == unknown else word for word in words) for term, _, _ in close]

    def complete(self, prefix: str, top: int) -> list[Term]:
        """The commonest terms that start so, in any case."""
        keys, ids = self._sorted
        start = " ".join(prefix.lower().split()) + " " * (prefix[-1:].isspace() and not prefix.isspace())
        starts = dict.fromkeys([start, start.replace("-", " ")])
        found = np.concatenate([ids[bisect_left(keys, s) : bisect_left(keys, s + "\U0010ffff")] for s in starts])
        order = np.argsort(-self._frequencies[found], kind="stable")
        return [self.describe(term) for term in found[order[:top]].tolist()]

    def _is_word(self, form: str) -> bool:
        return bool(meaning(form, self._stopwords).flags & WORD)

    def _phrases_with(self, typed: str) -> list[str]:
        """The commonest that hold a term which no article has on its own."""
        if (inner := self._folded(_forms(typed))) not in self._vocabulary.ids:
            return []
        return [term for term in self._commonest if f" {inner} " in f" {term} "][:_SUGGESTIONS]

    def _folded(self, forms: list[str]) -> str:
        return " ".join(meaning(form, self._stopwords).word or form.lower() for form in forms)

    def _id(self, forms: list[str], as_typed: str = "") -> int | None:
        folded, lowered = self._folded(forms), self._folded([form.lower() for form in forms])
        ids = self._vocabulary.ids
        spellings = (as_typed or " ".join(forms), folded, lowered, folded.upper(), " ".join(forms).upper())
        return next((ids[term] for term in spellings if term in ids and self._frequencies[ids[term]]), None)

    @cached_property
    def _sorted(self) -> tuple[list[str], Array]:
        terms = self._vocabulary.terms
        ids = self._vocabulary.alphabetical[self._frequencies[self._vocabulary.alphabetical] > 0]
        keys = [terms[n].lower() for n in ids.tolist()]
        order = sorted(range(len(keys)), key=keys.__getitem__)  # Nearly in order already, so it holds the GIL briefly.
        return [keys[place] for place in order], ids[order].astype(np.int64)

    @cached_property
    def _commonest(self) -> list[str]:
        ids = self._sorted[1]
        return [self._vocabulary.terms[n] for n in ids[np.argsort(-self._frequencies[ids], kind="stable")].tolist()]


def _forms(typed: str) -> list[str]:
    return tokens.split(tokens.prepared(typed))

"""The terms of a model, and finding them in articles."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import inlined, kernel
from glassvec.model.keyset import look_up, make_table
from glassvec.text.lexicon import Lexicon, Meanings
from glassvec.text.texts import Texts
from glassvec.text.words import CAPITALS, PARTS

Kind = Literal["word", "abbreviation", "bigram", "trigram"]

# Phrases are made of units: 0 is none, then come the parts, then the words by id.
UNIT_BITS = 21
FIRST_WORD = 1 + len(PARTS)
MOST_IDS = (1 << UNIT_BITS) - FIRST_WORD


def kind_of(term: str) -> Kind:
    if " " in term:
        return "bigram" if term.count(" ") == 1 else "trigram"
    return "abbreviation" if term.isupper() else "word"


@inlined
def phrase_key(first: int, second: int, third: int) -> int:
    return (first << UNIT_BITS | second) << UNIT_BITS | third


class TermSets(NamedTuple):
    """Article i holds the distinct terms `ids[starts[i]:starts[i + 1]]`."""

    starts: Array
    ids: Array


class TermCounts(NamedTuple):
    """As `TermSets`, with a row of `counts` for each id: its occurrences in the title and in the abstract."""

    starts: Array
    ids: Array
    counts: Array


class Vocabulary:
    def __init__(self, terms: list[str]) -> None:
        self.terms = terms
        """By id. An id that is not in use here has the empty string."""
        self._tables: tuple[Lexicon, Array, Array] | None = None

    @classmethod
    def from_ids(cls, ids: Mapping[str, int], size: int) -> "Vocabulary":
        terms = [""] * size
        for term, number in ids.items():
            terms[number] = term
        return cls(terms)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms) if term}

    @cached_property
    def unit_texts(self) -> list[str]:
        return ["", *PARTS, *self.terms]

    @cached_property
    def alphabetical(self) -> Array:
        """The ids in order of their text. Ties break on this, so that no result depends on an id."""
        return np.array(sorted(range(len(self)), key=self.terms.__getitem__), np.uint32)

    @cached_property
    def _phrases(self) -> Array:
        units = {text: unit for unit, text in enumerate(self.unit_texts) if text}
        phrases = {number: term.split() for term, number in self.ids.items() if " " in term}
        rows = np.array([[*(units[word] for word in words), 0][:3] for words in phrases.values()], np.int64)
        keys = rows.reshape(-1, 3) @ (1 << UNIT_BITS * np.arange(2, -1, -1))
        return make_table(keys, np.fromiter(phrases, np.int64, len(phrases)))

    def _by_code(self, lexicon: Lexicon) -> tuple[Array, Array]:
        tables = self._tables
        if tables is None or tables[0] is not lexicon:
            words = {term: number for term, number in self.ids.items() if " " not in term}
            capitals = {term.lower(): number for term, number in words.items() if term.isupper()}
            by_word, by_capitals = (lexicon.table(list(ids), list(ids.values())) for ids in (words, capitals))
            tables = self._tables = lexicon, by_word, by_capitals
        return tables[1:]

    def units(self, meanings: Meanings) -> Array:
        """The unit that each form is."""
        words = self._by_code(meanings.lexicon)[0].take(meanings.words, mode="clip")
        return np.where(words >= 0, words + FIRST_WORD, meanings.parts + 1).astype(np.int32)

    def match(self, texts: Texts, meanings: Meanings, wanted: Array) -> TermSets:
        """The terms of each wanted article. The other articles get none."""
        return TermSets(*_match(texts.tokens, texts.spans, wanted, *self._by_form(meanings), self._phrases, len(self)))

    def count(self, texts: Texts, meanings: Meanings, wanted: Array) -> TermCounts:
        """Every occurrence of a term in each wanted article, those inside a longer phrase too."""
        tables = *self._by_form(meanings), self._phrases
        return TermCounts(*_count(texts.tokens, texts.spans, wanted, *tables, len(self)))

    def _by_form(self, meanings: Meanings) -> tuple[Array, Array]:
        """The unit that each form is, and the term that it is alone."""
        words, abbreviations = (t.take(meanings.words, mode="clip") for t in self._by_code(meanings.lexicon))
        alone = np.where((abbreviations >= 0) & (meanings.flags & CAPITALS > 0), abbreviations, words)
        return self.units(meanings), alone


@inlined
def _phrases_at(tokens: Array, at: int, end: int, units: Array, phrases: Array) -> tuple[int, int]:
    """The bigram and the trigram that start at a token, or -1. Every trigram starts with a bigram."""
    bigram = trigram = -1
    if at + 1 < end and units[tokens[at]] and units[tokens[at + 1]]:
        key = phrase_key(units[tokens[at]], units[tokens[at + 1]], 0)
        bigram = look_up(phrases, key)
        if bigram >= 0 and at + 2 < end and units[tokens[at + 2]]:
            trigram = look_up(phrases, key | units[tokens[at + 2]])
    return bigram, trigram


@kernel
def _match(
    tokens: Array, spans: Array, wanted: Array, units: Array, alone: Array, phrases: Array, size: int
) -> tuple[Array, Array]:
    """At each token, the longest term that starts there, unless it lies inside an earlier phrase."""
    has_phrases = phrases[:, 0].max() >= 0
    starts = np.zeros(len(wanted) + 1, np.int64)
    ids = np.empty(len(tokens) + 1, np.uint32)
    last_article = np.full(size + 1, -1, np.int32)
    total = 0
    for article in range(len(wanted)):
        for text in range(2 * article, 2 * article + 2 if wanted[article] else 0):
            covered, end = spans[text], spans[text + 1]
            for at in range(spans[text], end):
                term, reach = alone[tokens[at]], at + 1
                if has_phrases:
                    bigram, trigram = _phrases_at(tokens, at, end, units, phrases)
                    if bigram >= 0:
                        term, reach = (trigram, at + 3) if trigram >= 0 else (bigram, at + 2)
                if reach > covered:
                    covered = reach
                    ids[total] = term
                    total += (term >= 0) & (last_article[term + 1] != article)
                    last_article[term + 1] = article
        starts[article + 1] = total
    return starts, ids[:total]


@kernel
def _count(
    tokens: Array, spans: Array, wanted: Array, units: Array, alone: Array, phrases: Array, size: int
) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(wanted) + 1, np.int64)
    ids, counts = np.empty(3 * len(tokens), np.uint32), np.zeros((3 * len(tokens), 2), np.int32)
    rows = np.full(size, -1, np.int64)
    total = 0
    for article in range(len(wanted)):
        for text in range(2 * article, 2 * article + 2 if wanted[article] else 0):
            for at in range(spans[text], spans[text + 1]):
                bigram, trigram = _phrases_at(tokens, at, spans[text + 1], units, phrases)
                for term in (np.int64(alone[tokens[at]]), np.int64(bigram), np.int64(trigram)):
                    if term >= 0:
                        if rows[term] < starts[article]:
                            rows[term], ids[total] = total, term
                            total += 1
                        counts[rows[term], text % 2] += 1
        starts[article + 1] = total
    return starts, ids[:total], counts[:total]

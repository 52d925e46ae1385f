"""The terms of a model, and finding them in articles."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import inlined, kernel
from glassvec.model.keyset import look_up, make_sieve, make_table, may_hold
from glassvec.text.lexicon import Lexicon, Meanings
from glassvec.text.strings import Numbering, Strings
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
    def sizes(self) -> Array:
        """By id: the words and parts in the term."""
        strings = self._strings
        spaces = np.add.reduceat(strings.data == ord(" "), strings.starts, dtype=np.int64)
        return np.asarray(spaces + (strings.ends > strings.starts))

    @cached_property
    def _strings(self) -> Strings:
        return Strings.of(self.terms)

    @cached_property
    def _phrases(self) -> tuple[Array, Array]:
        """A table from key to id, and a sieve of the bigrams."""
        words, phrases = np.flatnonzero(self.sizes == 1), np.flatnonzero(self.sizes > 1)
        known = Numbering()
        known.add(Strings.of(PARTS))
        known.add(self._strings[words])
        lines = self._strings[phrases].lines()
        lines[lines == ord(" ")] = ord("\n")
        units, rows = np.r_[1:FIRST_WORD, words + FIRST_WORD], np.zeros((len(phrases), 3), np.int64)
        rows[np.arange(3) < self.sizes[phrases, None]] = units[known.find(Strings.from_lines(lines))]
        keys = rows @ (1 << UNIT_BITS * np.arange(2, -1, -1))
        return make_table(keys, phrases), make_sieve(keys[rows[:, 2] == 0])

    def _by_code(self, lexicon: Lexicon) -> tuple[Array, Array]:
        tables = self._tables
        if tables is None or tables[0] is not lexicon:
            words = np.flatnonzero(self.sizes == 1).tolist()
            capitals = [number for number in words if self.terms[number].isupper()]
            by_word = lexicon.table([self.terms[number] for number in words], words)
            by_capitals = lexicon.table([self.terms[number].lower() for number in capitals], capitals)
            tables = self._tables = lexicon, by_word, by_capitals
        return tables[1:]

    def units(self, meanings: Meanings) -> Array:
        """The unit that each form is."""
        words = self._by_code(meanings.lexicon)[0].take(meanings.words, mode="clip")
        return np.where(words >= 0, words + FIRST_WORD, meanings.parts + 1).astype(np.int32)

    def match(self, texts: Texts, meanings: Meanings, wanted: Array) -> TermSets:
        """The terms of each wanted article. The other articles get none."""
        return TermSets(*self._found(texts, meanings, wanted, False)[:2])

    def count(self, texts: Texts, meanings: Meanings, wanted: Array) -> TermCounts:
        """Every occurrence of a term in each wanted article, those inside a longer phrase too."""
        return self._found(texts, meanings, wanted, True)

    def _found(self, texts: Texts, meanings: Meanings, wanted: Array, nested: bool) -> TermCounts:
        words, abbreviations = (t.take(meanings.words, mode="clip") for t in self._by_code(meanings.lexicon))
        alone = np.where((abbreviations >= 0) & (meanings.flags & CAPITALS > 0), abbreviations, words)
        tables = self.units(meanings), alone, *self._phrases
        return TermCounts(*_tally(*_occurrences(texts.tokens, texts.spans, wanted, *tables, nested), len(self)))


@kernel
def _occurrences(
    tokens: Array, spans: Array, wanted: Array, units: Array, alone: Array, phrases: Array, sieve: Array, nested: bool
) -> tuple[Array, Array]:
    """The terms of each text in order, given the unit that each form is and the term that it is alone.

    Unless `nested`, a token gives only the longest term that starts there, if no earlier phrase holds that.
    """
    has_phrases = sieve.any()
    starts, terms = np.zeros(len(spans), np.int64), np.empty(3 * len(tokens) + 1, np.uint32)
    places, total = np.empty(len(tokens), np.int64), 0
    for text in range(len(spans) - 1):
        covered = spans[text]
        end, count = spans[text + 1] if wanted[text // 2] else covered, np.uint64(0)
        for at in range(covered, end - 1 if has_phrases else 0):
            first, second = units[tokens[np.uint64(at)]], units[tokens[np.uint64(at + 1)]]
            places[count] = at
            count += np.uint64((min(first, second) > 0) & may_hold(sieve, phrase_key(first, second, 0)))
        for place in range(count):
            at = places[place]
            key = phrase_key(units[tokens[at]], units[tokens[at + 1]], 0)
            bigram = look_up(phrases, key)
            if bigram < 0:  # Every trigram starts with a bigram.
                continue
            third = units[tokens[at + 2]] if at + 2 < end else 0
            trigram = look_up(phrases, key | third) if third else -1
            total = _list_alone(tokens, covered, at + nested, alone, terms, total)
            reach = at + 1 if nested else at + 2 + (trigram >= 0)
            terms[total] = bigram
            total += (reach > covered) & (nested | (trigram < 0))
            terms[total] = trigram
            total, covered = total + (trigram >= 0), max(covered, reach)
        total = starts[text + 1] = _list_alone(tokens, covered, end, alone, terms, total)
    return starts, terms


@inlined
def _list_alone(tokens: Array, first: int, end: int, alone: Array, terms: Array, total: int) -> int:
    for at in range(first, end):
        terms[np.uint64(total)] = term = alone[tokens[np.uint64(at)]]
        total += term >= 0
    return total


@kernel
def _tally(text_starts: Array, terms: Array, size: int) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(text_starts) // 2 + 1, np.int64)
    ids, counts = np.empty(text_starts[-1], np.uint32), np.empty((text_starts[-1], 2), np.int32)
    rows, total = np.full(size, -1, np.int32), 0
    for text in range(len(text_starts) - 1):
        first = starts[text // 2]
        for at in range(np.uint64(text_starts[text]), np.uint64(text_starts[text + 1])):
            term, new = terms[at], np.uint64(total)
            is_new = rows[term] < first
            row = rows[term] = rows[term] + is_new * (total - rows[term])
            ids[new], counts[new, 0], counts[new, 1] = term, 0, 0
            counts[np.uint64(row), text % 2] += 1
            total += is_new
        starts[text // 2 + 1] = total
    return starts, ids[:total], counts[:total]

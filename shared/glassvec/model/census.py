"""How many articles hold each word, and the words and abbreviations that those counts admit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.compiled import kernel
from glassvec.model.settings import Thresholds
from glassvec.text.definitions import find_definitions
from glassvec.text.lexicon import Meanings
from glassvec.text.strings import Numbering, Strings
from glassvec.text.texts import Texts
from glassvec.text.words import CAPITALS, WORD

# Columns: articles that hold the word at all, in the title, in the abstract, in capitals, not in capitals,
# as a defined abbreviation; and articles that hold exactly this spelling.
ARTICLES, TITLES, ABSTRACTS, IN_CAPITALS, IN_LOWER_CASE, DEFINED, SPELLED = range(7)
_COLUMNS = 7


@dataclass(frozen=True)
class Census:
    words: Strings = field(default_factory=lambda: Strings.of([]))
    """Words and spellings, one for each row of counts."""
    counts: Array = field(default_factory=lambda: np.zeros((0, _COLUMNS), np.int32))

    @cached_property
    def strings(self) -> list[str]:
        return self.words.decoded()

    def to_arrays(self) -> Arrays:
        return {"strings": self.words.lines(), "counts": self.counts.T}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Census":
        return cls(Strings.from_lines(arrays["strings"]), np.ascontiguousarray(arrays["counts"].T))

    def ranked(self, wanted: Array, column: int = ARTICLES) -> list[str]:
        """The wanted strings, most frequent first."""
        pairs = zip((-self.counts[wanted, column]).tolist(), self.words[wanted].decoded(), strict=True)
        return [string for _, string in sorted(pairs)]


def take_census(texts: Texts, meanings: Meanings, signs: Array, *, definitions: bool) -> Census:
    """Count each article with its sign: 1 to add it, -1 to take it away, 0 to pass it over."""
    codes, local = _distinct(np.concatenate([meanings.words, meanings.spellings]))
    words, spellings = local.reshape(2, -1)
    defined = np.zeros(len(texts.tokens), np.uint8)
    if definitions:
        defined[find_definitions(texts, meanings)[:, 1]] = 1
    case = np.where(meanings.flags & CAPITALS, 1 << IN_CAPITALS, 1 << IN_LOWER_CASE).astype(np.uint8)
    is_word = meanings.flags & WORD > 0
    counts = _count(texts.tokens, texts.spans, signs, is_word, case, words, spellings, defined, len(codes))
    return Census(meanings.lexicon.spell(codes), counts)


def add_up(changes: Iterable[Census], start: Census | None = None) -> Census:
    """The sum, less strings whose counts are all zero. Only the changes are indexed: `start` is large."""
    rows = Numbering()
    total = np.zeros((0, _COLUMNS), np.int32)
    for change in changes:
        places = rows.add(change.words)
        if len(rows) > len(total):
            total = np.concatenate([total, np.zeros((len(rows), _COLUMNS), np.int32)])
        _add_rows(total, places, change.counts)
    start = start or Census()
    places, total = rows.find(start.words), total[: len(rows)]
    _add_rows(total, places, start.counts)
    unchanged, used = places < 0, np.asarray(total.any(axis=1))
    lines = np.concatenate([start.words[unchanged].lines(), rows[used].lines()])
    return Census(Strings.from_lines(lines), np.concatenate([start.counts[unchanged], total[used]]))


def is_frequent(counts: Array, least: Thresholds) -> Array:
    """Which rows reach the floor that words and bigrams share."""
    floors = least.articles, least.titles, least.abstracts
    return np.asarray((counts[:, [ARTICLES, TITLES, ABSTRACTS]] >= floors).all(axis=1))


def choose_words(census: Census, least: Thresholds) -> list[str]:
    return census.ranked(is_frequent(census.counts, least))


def choose_abbreviations(census: Census, least: Thresholds, listed: frozenset[str] | None) -> list[str]:
    """Capitals that are defined as an abbreviation and would drown in a commoner word (ACT, act).

    A name with a digit is the same thing in any case (Nrf2, NRF2), so it stays one term.
    """
    capitals = census.counts[:, IN_CAPITALS]
    wanted = is_frequent(census.counts, least) & (capitals >= least.articles)
    wanted &= capitals < census.counts[:, IN_LOWER_CASE]
    if listed is None:
        wanted &= census.counts[:, DEFINED] >= least.definitions
    words = census.ranked(wanted, IN_CAPITALS)
    words = [word for word in words if word.isalpha() and word.upper().lower() == word]
    return [word.upper() for word in words if listed is None or word in listed]


@kernel
def _distinct(codes: Array) -> tuple[Array, Array]:
    """The distinct codes, and each code's index among them."""
    most = 0
    for code in codes:
        most = max(most, code)
    places = np.zeros(most + 1, np.uint32)
    distinct, indexes = np.empty(len(codes), np.int32), np.empty(len(codes), np.uint32)
    total = 0
    for at in range(len(codes)):
        if not places[codes[at]]:
            distinct[total] = codes[at]
            places[codes[at]] = total = total + 1
        indexes[at] = places[codes[at]] - 1
    return distinct[:total], indexes


@kernel
def _add_rows(total: Array, places: Array, counts: Array) -> None:
    for row in range(len(places)):
        for column in range(_COLUMNS if places[row] >= 0 else 0):
            total[places[row], column] += counts[row, column]


@kernel
def _count(
    tokens: Array,
    spans: Array,
    signs: Array,
    is_word: Array,
    case: Array,
    words: Array,
    spellings: Array,
    defined: Array,
    size: int,
) -> Array:
    counts = np.zeros((size, _COLUMNS), np.int32)
    seen = np.zeros(size, np.uint8)  # A bit for each column that the article in hand adds to.
    held, places = np.empty(size + 1, np.uint32), np.empty(len(tokens), np.uint32)
    for article in range(len(signs)):
        sign, total, found = signs[article], np.uint64(0), np.uint64(0)
        if sign == 0:
            continue
        for at in range(np.uint64(spans[2 * article]), np.uint64(spans[2 * article + 2])):
            places[found] = at
            found += np.uint64(is_word[tokens[at]])
        middle = spans[2 * article + 1]
        for index in range(found):
            place = places[index]
            form = tokens[place]
            bits = 1 << ARTICLES | 1 << (TITLES if place < middle else ABSTRACTS) | defined[place] << DEFINED
            held[total] = word = words[form]
            total += np.uint64(seen[word] == 0)
            seen[word] |= bits | case[form]
            held[total] = spelling = spellings[form]
            total += np.uint64(seen[spelling] == 0)
            seen[spelling] |= 1 << SPELLED
        for index in range(total):
            string = held[index]
            bits, seen[string] = seen[string], 0
            for column in range(_COLUMNS):
                counts[string, column] += sign * (bits >> column & 1)
    return counts

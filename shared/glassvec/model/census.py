"""How many articles hold each word, and the words and abbreviations that those counts admit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, count, repeat

import numpy as np

from glassvec.arrays import Array, Arrays, from_lines, to_lines
from glassvec.compiled import kernel
from glassvec.model.settings import Thresholds
from glassvec.text.definitions import find_definitions
from glassvec.text.lexicon import Meanings
from glassvec.text.texts import Texts
from glassvec.text.words import CAPITALS, WORD

# Columns: articles that hold the word at all, in the title, in the abstract, in capitals, not in capitals,
# as a defined abbreviation; and articles that hold exactly this spelling.
ARTICLES, TITLES, ABSTRACTS, IN_CAPITALS, IN_LOWER_CASE, DEFINED, SPELLED = range(7)
_COLUMNS = 7


@dataclass(frozen=True)
class Census:
    strings: list[str] = field(default_factory=list)
    counts: Array = field(default_factory=lambda: np.zeros((0, _COLUMNS), np.int32))

    def to_arrays(self) -> Arrays:
        return {"strings": from_lines(self.strings), "counts": self.counts.T}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Census":
        return cls(to_lines(arrays["strings"]), arrays["counts"].T)

    def ranked(self, wanted: Array, column: int = ARTICLES) -> list[str]:
        """The wanted strings, most frequent first."""
        pairs = zip((-self.counts[wanted, column]).tolist(), compress(self.strings, wanted), strict=True)
        return [string for _, string in sorted(pairs)]


def take_census(texts: Texts, meanings: Meanings, signs: Array, *, definitions: bool) -> Census:
    """Count each article with its sign: 1 to add it, -1 to take it away, 0 to pass it over."""
    codes, local = np.unique(np.concatenate([meanings.words, meanings.spellings]), return_inverse=True)
    words, spellings = local.astype(np.uint32).reshape(2, -1)
    defined = np.zeros(len(texts.tokens), np.uint8)
    if definitions:
        defined[find_definitions(texts, meanings)[:, 1]] = 1
    counts = _count(texts.tokens, texts.spans, signs, meanings.flags, words, spellings, defined, len(codes))
    used = counts.any(axis=1)
    return Census(list(map(meanings.lexicon.strings.__getitem__, codes[used].tolist())), counts[used])


def add_up(changes: Iterable[Census], start: Census | None = None) -> Census:
    """The sum, less strings whose counts are all zero. Only the changes are indexed: `start` is large."""
    rows: dict[str, int] = {}
    total = np.zeros((0, _COLUMNS), np.int32)
    for change in changes:
        rows.update(zip([s for s in change.strings if s not in rows], count(len(rows))))
        if len(rows) > len(total):
            total = np.concatenate([total, np.zeros((len(rows), _COLUMNS), np.int32)])
        total[list(map(rows.__getitem__, change.strings))] += change.counts
    start = start or Census()
    places = np.fromiter(map(rows.get, start.strings, repeat(-1)), np.int64, len(start.strings))
    changed = places >= 0
    counts = np.concatenate([start.counts, total[: len(rows)]])
    counts[np.flatnonzero(changed)] += total[places[changed]]
    counts[len(start.strings) + places[changed]] = 0
    used = np.asarray(counts.any(axis=1))
    return Census(list(compress([*start.strings, *rows], used.tolist())), counts[used])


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
def _count(
    tokens: Array,
    spans: Array,
    signs: Array,
    flags: Array,
    words: Array,
    spellings: Array,
    defined: Array,
    size: int,
) -> Array:
    counts = np.zeros((size, _COLUMNS), np.int32)
    seen = np.zeros(size, np.uint8)  # A bit for each column that the article in hand adds to.
    for article in range(len(signs)):
        if signs[article] == 0:
            continue
        start, middle, end = spans[2 * article], spans[2 * article + 1], spans[2 * article + 2]
        for at in range(start, end):
            form = tokens[at]
            if flags[form] & WORD:
                place = TITLES if at < middle else ABSTRACTS
                case = IN_CAPITALS if flags[form] & CAPITALS else IN_LOWER_CASE
                seen[words[form]] |= 1 << ARTICLES | 1 << place | 1 << case | defined[at] << DEFINED
                seen[spellings[form]] |= 1 << SPELLED
        for form in tokens[start:end]:
            for string in (words[form], spellings[form]):
                if seen[string]:
                    for column in range(_COLUMNS):
                        counts[string, column] += signs[article] * (seen[string] >> column & 1)
                    seen[string] = 0
    return counts

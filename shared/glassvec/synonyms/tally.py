"""What the survey counts in the articles: words in a row, glosses and definitions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, Arrays, from_planes, indexes_of, starts_of, to_planes
from glassvec.compiled import kernel
from glassvec.synonyms.forms import CLOSING, OPENING, OTHER, WORD, Tokens
from glassvec.synonyms.letters import joined, lowered
from glassvec.synonyms.sampling import Drawn
from glassvec.text import words as rules
from glassvec.text.definitions import find_definitions
from glassvec.text.lexicon import Meanings
from glassvec.text.strings import Numbering, Strings
from glassvec.text.texts import Texts

# How two words can stand: in a row with a word after them, in a row at the end of a phrase, or as `one (other)`.
INSIDE, ENDING, GLOSS = range(3)
WAY_BITS, WORD_BITS = 2, 22
MOST_WORDS = 1 << WORD_BITS
_LOW_BITS = 64 - WAY_BITS - 2 * WORD_BITS
"""While keys are sorted, each has an article's number or a count below it. A survey has fewer articles than fit."""
_LOW = (1 << _LOW_BITS) - 1
_NUMBERS = "firsts", "rests", "counts", "times"


class Tally(NamedTuple):
    """The keys ascend. Each holds two words' numbers and the way they stand, and has a count of articles."""

    keys: Array
    counts: Array
    definitions: Strings
    """Each is an abbreviation and its long form, with a space between."""
    times: Array

    @classmethod
    def of(cls, segments: Iterable[Drawn], words: Tokens) -> "Tally":
        keys, definitions, articles = [], [], 0
        for texts, meanings, lots in segments:
            keys.append(_neighbours(texts.tokens, texts.spans, *words.find(texts, meanings), lots, articles))
            found = _definitions(texts, meanings, lots)
            definitions.append((found, np.ones(len(found))))
            articles += int((lots >= 0).sum())
        return cls(*_totals(_sorted(keys), False, 1), *_by_text(definitions))

    @classmethod
    def add_up(cls, parts: Iterable["Tally"], least: int) -> "Tally":
        """Without the words that stand together fewer than `least` times in all ways."""
        keys, definitions = [], []
        for part in parts:
            keys.append(part.keys.view(np.uint64) << _LOW_BITS | part.counts)
            definitions.append((part.definitions, part.times))
        return cls(*_totals(_sorted(keys), True, least), *_by_text(definitions))

    def to_arrays(self) -> Arrays:
        """The words apart, as they then compress better and sooner."""
        firsts = np.bincount(self.keys >> WORD_BITS + WAY_BITS).astype(np.uint32)
        numbers = firsts, self.keys.astype(np.uint32) & (1 << WORD_BITS + WAY_BITS) - 1, self.counts, self.times
        return dict(zip(_NUMBERS, map(to_planes, numbers), strict=True)) | {"lines": self.definitions.lines()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Tally":
        firsts, rests, counts, times = (from_planes(arrays[name]) for name in _NUMBERS)
        keys = np.repeat(np.arange(len(firsts)) << WORD_BITS + WAY_BITS, firsts) | rests
        return cls(keys, counts, Strings.from_lines(arrays["lines"]), times)


def _sorted(parts: list[Array]) -> Array:
    keys = np.concatenate([np.zeros(0, np.uint64), *parts])
    parts.clear()
    keys.sort()
    return keys


def _by_text(parts: list[tuple[Strings, Array]]) -> tuple[Strings, Array]:
    """The distinct strings, and the sum of each one's counts."""
    distinct = Numbering()
    numbers = np.concatenate([np.zeros(0, np.int32), *(distinct.add(strings) for strings, _ in parts)])
    return distinct[:], np.bincount(numbers, np.concatenate([[], *(counts for _, counts in parts)])).astype(np.uint32)


def _definitions(texts: Texts, meanings: Meanings, lots: Array) -> Strings:
    """Those whose long form holds no punctuation."""
    start, at = find_definitions(texts, meanings).T
    sizes = at - start
    places, edges = indexes_of(start - 1, sizes), starts_of(sizes)
    places[edges[:-1]] = at
    forms = texts.tokens[places]
    marks = np.diff(starts_of(meanings.flags[forms] & rules.PUNCTUATION)[edges])
    is_drawn = lots[np.searchsorted(texts.spans[2::2], at)] >= 0
    return lowered(joined(texts.distinct[forms], sizes)[is_drawn & (marks == 0)])


@kernel
def _neighbours(tokens: Array, spans: Array, words: Array, roles: Array, lots: Array, number: int) -> Array:
    """A key for each time that two words stand together. The articles are numbered from `number`."""
    keys, total = np.empty(len(tokens) + 1, np.int64), np.uint64(0)
    for article in np.flatnonzero(lots >= 0):
        for text in range(2 * article, 2 * article + 2):
            # Backward, so that the tokens after this one are at hand.
            word1 = word2 = np.int64(-1)
            role1 = role2 = role3 = np.int64(OTHER)
            for at in range(spans[text + 1] - 1, spans[text] - 1, -1):
                form = tokens[np.uint64(at)]
                word = np.int64(words[form])
                is_gloss = (role1 == OPENING) & (role3 == CLOSING)
                other, way = (word2, GLOSS) if is_gloss else (word1, INSIDE + (role2 != WORD))
                keys[total] = ((word << WORD_BITS | other) << WAY_BITS | way) << _LOW_BITS | number
                total += np.uint64(word | other >= 0)
                word1, word2, role1, role2, role3 = word, word1, np.int64(roles[form]), role1, role2
        number += 1
    return keys[:total].view(np.uint64)


@kernel
def _totals(rows: Array, are_counts: bool, least: int) -> tuple[Array, Array]:
    """Each distinct key, with the sum of its rows' counts or the number of their distinct articles."""
    keys, counts = np.empty(len(rows), np.int64), np.empty(len(rows), np.uint32)
    total = kept = 0
    count = together = np.int64(0)
    for at in range(len(rows)):
        row = np.int64(rows[at])
        following = np.int64(rows[at + 1]) if at + 1 < len(rows) else ~row
        adds = row & _LOW if are_counts else np.int64(row != following)
        count, together = count + adds, together + adds
        keys[np.uint64(total)], counts[np.uint64(total)] = rows[at] >> np.uint64(_LOW_BITS), count
        key_ends, words_end = (row ^ following) >> _LOW_BITS != 0, (row ^ following) >> _LOW_BITS + WAY_BITS != 0
        total += key_ends
        kept = total if together >= least else kept
        total = kept if words_end else total
        count, together = count * (not key_ends), together * (not words_end)
    return keys[:total], counts[:total]

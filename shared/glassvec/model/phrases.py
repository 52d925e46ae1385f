"""Counting candidate bigrams and trigrams, and choosing among them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, merge_all
from glassvec.compiled import kernel
from glassvec.model.census import ABSTRACTS, ARTICLES, TITLES, is_frequent
from glassvec.model.keyset import look_up, make_sieve, make_table, may_hold
from glassvec.model.settings import MIN_TRIGRAM_PERCENT, Thresholds
from glassvec.model.vocabulary import FIRST_WORD, UNIT_BITS, Vocabulary, phrase_key
from glassvec.text.texts import Texts
from glassvec.text.words import NEVER_FIRST

_UNIT_MASK = (1 << UNIT_BITS) - 1


class PhraseCounts(NamedTuple):
    keys: Array
    counts: Array
    """A row for each key, with the census's first three columns."""


class Pairs(NamedTuple):
    """The pairs of words that may form a bigram, in either order."""

    table: Array
    sieve: Array

    @classmethod
    def of(cls, pairs: Array) -> "Pairs":
        """From rows of two ids, the lower first."""
        units = pairs.astype(np.int64) + FIRST_WORD
        keys = (units[:, 0] << UNIT_BITS | units[:, 1]) << UNIT_BITS
        return cls(make_table(keys, np.zeros_like(keys)), make_sieve(keys))


def count_phrases(texts: Texts, units: Array, wanted: Array, pairs: Pairs) -> PhraseCounts:
    """A row for each candidate in each wanted article. `merge` adds the rows up."""
    places = _likely_places(texts.tokens, units, pairs.sieve)
    return PhraseCounts(*_candidates(texts.tokens, texts.spans, places, wanted, units, pairs.table))


def merge(parts: Iterable[PhraseCounts]) -> PhraseCounts:
    return merge_all(PhraseCounts(np.zeros(0, np.int64), np.zeros((0, 3), np.int32)), parts, _summed, 1_000_000)


def _summed(parts: list[PhraseCounts]) -> PhraseCounts:
    keys, rows = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
    columns = np.concatenate([part.counts for part in parts]).T
    return PhraseCounts(keys, np.stack([np.bincount(rows, c, len(keys)) for c in columns], 1).astype(np.int32))


def choose_phrases(found: PhraseCounts, words: Vocabulary, least: Thresholds) -> list[str]:
    """Bigrams and trigrams, most frequent first.

    Numbers and letters have no odds ratio, so a bigram that holds one must show in titles that it is a name.
    """
    keys, counts = found
    first, second, third = keys >> 2 * UNIT_BITS, keys >> UNIT_BITS & _UNIT_MASK, keys & _UNIT_MASK
    has_part = np.minimum(first, second) < FIRST_WORD
    bigrams = (third == 0) & is_frequent(counts, least) & (~has_part | (counts[:, TITLES] >= least.articles))

    articles = counts[:, ARTICLES].astype(np.int64)
    left = np.searchsorted(keys, keys - third)
    right = np.searchsorted(keys, (second << UNIT_BITS | third) << UNIT_BITS).clip(max=len(keys) - 1)
    trigrams = (third > 0) & bigrams[left] & bigrams[right]
    trigrams &= (counts[:, ABSTRACTS] >= least.trigram_abstracts) & (articles >= least.articles)
    trigrams &= 100 * articles >= MIN_TRIGRAM_PERCENT * np.minimum(articles[left], articles[right])

    texts = words.unit_texts
    chosen = np.stack([articles, first, second, third], axis=1)[bigrams | trigrams].tolist()
    ranked = sorted(
        (-n, f"{texts[a]} {texts[b]} {texts[c]}".rstrip()) for n, a, b, c in chosen if texts[a] not in NEVER_FIRST
    )
    return [phrase for _, phrase in ranked]


@kernel
def _likely_places(tokens: Array, units: Array, sieve: Array) -> Array:
    """Where a token may join the one before it: a word and a part, or two words that pass the sieve."""
    places, keys = np.empty(len(tokens) + 1, np.int32), np.empty(len(tokens) + 1, np.int64)
    found, total, before = np.uint64(0), np.uint64(0), 0
    for at in range(len(tokens)):
        unit = units[tokens[at]]
        low, high, before = min(before, unit), max(before, unit), unit
        places[found], keys[found] = at, phrase_key(low, high, 0)
        found += np.uint64((low > 0) & (high >= FIRST_WORD))
    # In a loop of their own, as the sieve of a large corpus outgrows the cache.
    passes = np.empty(found, np.uint8)
    for index in range(found):
        passes[index] = (keys[index] < phrase_key(FIRST_WORD, 0, 0)) | may_hold(sieve, keys[index])
    for index in range(found):
        places[total] = places[index]
        total += np.uint64(passes[index])
    return places[:total]


@kernel
def _candidates(
    tokens: Array, spans: Array, places: Array, wanted: Array, units: Array, pairs: Array
) -> tuple[Array, Array]:
    keys, counts = np.empty(2 * len(places), np.int64), np.zeros((2 * len(places), 3), np.int8)
    # Where a key was last listed, chained by a small hash of it. Links to earlier articles end the search.
    newest, older = np.full(4096, -1, np.int64), np.empty(2 * len(places), np.int64)
    total = first = text = joined = 0
    for at in places:
        while at >= spans[text + 1]:
            text += 1
            first = first if text % 2 else total
        before, unit = units[tokens[at - 1]], units[tokens[at]]
        low, high = min(before, unit), max(before, unit)
        if at == spans[text] or not wanted[text // 2]:
            continue
        if low >= FIRST_WORD and look_up(pairs, phrase_key(low, high, 0)) < 0:
            continue
        for length in range(2, 3 + (at > 1 and joined == at - 1)):
            key = phrase_key(before, unit, 0) if length == 2 else phrase_key(units[tokens[at - 2]], before, unit)
            slot = np.uint64(key) % np.uint64(4093)
            row = newest[slot]
            while row >= first and keys[row] != key:
                row = older[row]
            if row < first:
                row, keys[total], older[total], newest[slot] = total, key, newest[slot], total
                total += 1
            counts[row, ARTICLES] = counts[row, ABSTRACTS if text % 2 else TITLES] = 1
        joined = at
    return keys[:total], counts[:total]

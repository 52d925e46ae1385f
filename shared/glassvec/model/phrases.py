"""Counting candidate bigrams and trigrams, and choosing among them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import inlined, kernel
from glassvec.model.census import ABSTRACTS, ARTICLES, TITLES, is_frequent
from glassvec.model.keyset import look_up, make_table
from glassvec.model.settings import MIN_TRIGRAM_PERCENT, Thresholds
from glassvec.model.vocabulary import FIRST_WORD, UNIT_BITS, Vocabulary, phrase_key
from glassvec.text.texts import Texts
from glassvec.text.words import NEVER_FIRST

_UNIT_MASK = (1 << UNIT_BITS) - 1


class PhraseCounts(NamedTuple):
    keys: Array
    counts: Array
    """A row for each key, with the census's first three columns."""


def pair_table(pairs: Array) -> Array:
    """A table of the word pairs (rows of two ids, the lower first) that may form a bigram in either order."""
    units = pairs.astype(np.int64) + FIRST_WORD
    keys = (units[:, 0] << UNIT_BITS | units[:, 1]) << UNIT_BITS
    return make_table(keys, np.zeros_like(keys))


def count_phrases(texts: Texts, units: Array, wanted: Array, pairs: Array) -> PhraseCounts:
    """A row for each candidate in each wanted article. `merge` adds the rows up."""
    return PhraseCounts(*_candidates(texts.tokens, texts.spans, wanted, units, pairs))


def merge(parts: Iterable[PhraseCounts]) -> PhraseCounts:
    merged = [PhraseCounts(np.zeros(0, np.int64), np.zeros((0, 3), np.int32))]
    for part in parts:
        merged.append(part)
        if sum(len(keys) for keys, _ in merged) > 2 * len(merged[0].keys) + 1_000_000:
            merged = [_summed(merged)]
    return _summed(merged)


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


@inlined
def _may_join(pairs: Array, first: int, second: int) -> bool:
    low, high = min(first, second), max(first, second)
    if low == 0 or high < FIRST_WORD:
        return False
    return low < FIRST_WORD or look_up(pairs, phrase_key(low, high, 0)) >= 0


@kernel
def _candidates(tokens: Array, spans: Array, wanted: Array, units: Array, pairs: Array) -> tuple[Array, Array]:
    keys = np.empty(2 * len(tokens), np.int64)
    counts = np.zeros((2 * len(tokens), 3), np.int8)
    # Where a key was last listed, chained by a small hash of it. Links to earlier articles end the search.
    newest = np.full(4096, -1, np.int64)
    older = np.empty(2 * len(tokens), np.int64)
    total = 0
    for article in range(len(wanted)):
        first = total
        for text in range(2 * article, 2 * article + 2 if wanted[article] else 0):
            joined = False
            for at in range(spans[text] + 1, spans[text + 1]):
                before, unit = units[tokens[at - 1]], units[tokens[at]]
                continues, joined = joined, _may_join(pairs, before, unit)
                for length in range(2, 3 + continues if joined else 0):
                    if length == 2:
                        key = phrase_key(before, unit, 0)
                    else:
                        key = phrase_key(units[tokens[at - 2]], before, unit)
                    slot = key % 4093
                    row = newest[slot]
                    while row >= first and keys[row] != key:
                        row = older[row]
                    if row < first:
                        row, keys[total], older[total], newest[slot] = total, key, newest[slot], total
                        total += 1
                    counts[row, ARTICLES] = counts[row, ABSTRACTS if text % 2 else TITLES] = 1
    return keys[:total].copy(), counts[:total].copy()

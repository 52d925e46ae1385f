"""Runs of one to three words, in or out of the vocabulary, and how many abstracts hold each.

They are too many to spell out, so a run is known by a 48-bit hash of its words.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from glassvec.arrays import Array, Arrays, merge_all
from glassvec.text.lexicon import Meanings
from glassvec.text.texts import Texts

COMMON_ABSTRACTS = 25
"""A term in fewer abstracts is rare."""
KEY_BITS = 48
_SPARE = np.uint64(64 - KEY_BITS)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Grams(NamedTuple):
    """The runs of one length."""

    places: Array
    """The token that each starts at."""
    texts: Array
    """2i is the title of article i, and 2i + 1 its abstract."""
    keys: Array


class GramCounts(NamedTuple):
    keys: Array
    """Ascending."""
    counts: Array

    def to_arrays(self) -> Arrays:
        gaps = np.diff(self.keys, prepend=np.uint64(0)).astype("<u8", copy=False).view(np.uint8).reshape(-1, 8)
        others = np.flatnonzero(self.counts != 1)  # Most runs occur once.
        steps = np.diff(others, prepend=0).astype(np.uint32)
        return {"gaps": gaps[:, : KEY_BITS // 8].T, "others": steps, "counts": self.counts[others]}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "GramCounts":
        gaps = np.zeros((arrays["gaps"].shape[1], 8), np.uint8)
        for index, plane in enumerate(arrays["gaps"]):
            gaps[:, index] = plane
        counts = np.ones(len(gaps), np.int32)
        counts[np.cumsum(arrays["others"])] = arrays["counts"]
        return cls(np.cumsum(gaps.view("<u8")), counts)

    def between(self, low: int, high: int) -> "GramCounts":
        first, end = np.searchsorted(self.keys, np.array([low, high], np.uint64))
        return GramCounts(self.keys[first:end], self.counts[first:end])


def word_keys(words: Sequence[str]) -> Array:
    return _hashes(words) >> _SPARE


def find_grams(texts: Texts, meanings: Meanings) -> list[Grams]:
    """The words, bigrams and trigrams. None spans punctuation, a number or a stop word."""
    hashes = _hashes(meanings.lexicon.spell(meanings.words).decoded())
    is_word = np.append((meanings.words > 0)[texts.tokens], False)
    follows = is_word.copy()
    follows[texts.spans] = False
    places = np.flatnonzero(is_word)
    owners = np.repeat(np.arange(len(texts.spans) - 1, dtype=np.uint32), np.diff(texts.spans))
    mixed = hashes[texts.tokens[places]]
    found = [Grams(places, owners[places], mixed >> _SPARE)]
    for step in (1, 2):
        longer = np.flatnonzero(follows[places + step])
        places, mixed = places[longer], mixed[longer]
        mixed = ((mixed ^ mixed >> np.uint64(29)) * _MIX + hashes[texts.tokens[places + step]]) * _MIX
        found.append(Grams(places, owners[places], mixed >> _SPARE))
    return found


def count_grams(texts: Texts, meanings: Meanings, signs: Array) -> GramCounts:
    """The bigrams and trigrams of a segment's abstracts, each abstract counted with its sign. The census has words."""
    _, owners, keys = map(np.concatenate, zip(*find_grams(texts, meanings)[1:], strict=True))
    wanted = (owners & 1 > 0) & (signs != 0)[owners >> 1]
    both = np.sort(keys[wanted] << _SPARE | owners[wanted] >> 1)
    both = both[_firsts(both)]
    return _totals(both >> _SPARE, signs[both.astype(np.uint16)].astype(np.int32))


def add_up(parts: Iterable[GramCounts]) -> GramCounts:
    return merge_all(GramCounts(np.zeros(0, np.uint64), np.zeros(0, np.int32)), parts, _merged, 5_000_000)


def _merged(parts: list[GramCounts]) -> GramCounts:
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")  # This sort merges runs that are in order already.
    return _totals(keys[order], counts[order])


def _totals(keys: Array, counts: Array) -> GramCounts:
    firsts = _firsts(keys)
    running = np.concatenate([[0], np.cumsum(counts)])
    totals = np.diff(running[firsts], append=running[-1]).astype(np.int32)
    return GramCounts(keys[firsts[totals != 0]], totals[totals != 0])


def _firsts(values: Array) -> Array:
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_first)


def _hashes(words: Sequence[str]) -> Array:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, words)), np.uint64, len(words))

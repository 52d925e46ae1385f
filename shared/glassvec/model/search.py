"""The `search` vector: a text's own terms, and the neighbours on which its strongest terms agree.

docs/search.md gives the definition. Every sum is of integers, so no result depends on an order or an id.
"""

from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import LINE, kernel, prefetch
from glassvec.model.census import ABSTRACTS, ARTICLES, TITLES, Census
from glassvec.model.vectors import SCALE, Ranker, Vectors, keep_strongest, strongest_first
from glassvec.model.vocabulary import TermCounts, Vocabulary
from glassvec.text.strings import Strings, numbering_of

VOTERS, VOTES = 32, 128
"""So many of a text's terms vote, each for so many of its neighbours."""
_ONE = 1 << 24


@dataclass(frozen=True)
class Recipe:
    """The tuned numbers. Only tools/search.py tries others."""

    title_count: float = 4
    """An occurrence in the title counts so many times."""
    rarity_power: float = 1.25
    topicality_power: float = 1
    phrase_weight: float = 0.5
    few_terms: float = 5
    """In a text of so many terms, topicality has half its power: each word of a query is meant."""
    common_share: float = 1 / 300
    """A neighbour in under this share of articles is held back, as few other vectors will have it."""
    neighbour_weight: float = 0.5


RECIPE = Recipe()


def mentions_of(vocabulary: Vocabulary, census: Census) -> Array:
    """The census's first three columns, by id. They are 0 for phrases and abbreviations, which it does not count."""
    numbering = numbering_of(Strings.of(vocabulary.ids))
    places, ids = numbering.find(census.words), np.fromiter(vocabulary.ids.values(), np.int64)
    mentions = np.zeros((len(vocabulary), 3), np.int32)
    mentions[ids[places[places >= 0]]] = census.counts[places >= 0, :3]
    return mentions


class Searcher:
    def __init__(
        self,
        vocabulary: Vocabulary,
        articles: int,
        frequencies: Array,
        mentions: Array,
        terms: Vectors,
        ranker: Ranker,
        recipe: Recipe,
    ) -> None:
        self._terms, self._ranker, self._recipe = terms, ranker, recipe
        holders = np.maximum(frequencies, mentions[:, ARTICLES])
        titles, abstracts = mentions[:, TITLES].astype(np.int64), mentions[:, ABSTRACTS]
        both = titles + abstracts - mentions[:, ARTICLES]
        lengths, self._vote_lengths = _lengths(terms.starts, terms.weights)
        topicalities = ((both + 1) / (abstracts + 10) * (1 + lengths)) ** 0.25 * (both + 4) / (titles + 5)
        self._log_topicalities = recipe.topicality_power * np.log(topicalities)
        self._rarities = 1 + np.log((articles + 1) / (holders + 1))
        self._weights = self._rarities**recipe.rarity_power * np.where(vocabulary.sizes > 1, recipe.phrase_weight, 1)
        self._commonness = np.sqrt((holders + 1) / (holders + 1 + recipe.common_share * articles))

    def vectors(self, found: TermCounts) -> Vectors:
        recipe, ids, sizes = self._recipe, found.ids, np.diff(found.starts)
        repeats = 1 + np.log(recipe.title_count * found.counts[:, 0] + found.counts[:, 1])
        topicalities = np.exp(self._log_topicalities[ids] * np.repeat(sizes / (sizes + recipe.few_terms), sizes))
        strengths = np.ceil(repeats * self._weights[ids] * topicalities * SCALE)
        own = np.ceil(_unit(found.starts, strengths.astype(np.int64), np.float64) * _ONE).astype(np.uint32)
        voting = strengths * self._rarities[ids], self._vote_lengths, self._commonness, float(recipe.neighbour_weight)
        kept = self._ranker.ranked(_blend, found.starts, ids, own, *self._terms, *voting)
        return kept._replace(weights=_unit(kept.starts, kept.weights, np.float32))


def _unit(starts: Array, weights: Array, dtype: type[np.floating]) -> Array:
    scaled = np.empty(len(weights), dtype)
    _divide_by_length(starts, weights, scaled)
    return scaled


@kernel
def _divide_by_length(starts: Array, weights: Array, scaled: Array) -> None:
    for vector in range(len(starts) - 1):
        first, end, squares = np.uint64(starts[vector]), np.uint64(starts[vector + 1]), np.int64(0)
        for at in range(first, end):
            squares += np.int64(weights[at]) ** 2
        for at in range(first, end):
            scaled[at] = weights[at] / np.sqrt(squares)


@kernel
def _lengths(starts: Array, weights: Array) -> tuple[Array, Array]:
    """Of the part of each term vector that votes, and of its squared weights."""
    plain, squared = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for term in range(len(plain)):
        squares = fourths = 0.0  # Added strongest first, whatever the ids.
        for weight in weights[starts[term] : min(starts[term] + VOTES, starts[term + 1])]:
            square = np.float64(weight) ** 2
            squares, fourths = squares + square, fourths + square**2
        plain[term], squared[term] = np.sqrt(squares) / SCALE, np.sqrt(fourths)
    return plain, squared


@kernel
def _blend(
    text_starts: Array,
    text_terms: Array,
    own: Array,
    starts: Array,
    dimensions: Array,
    weights: Array,
    says: Array,
    lengths: Array,
    commonness: Array,
    neighbour_weight: float,
    tie_breaks: Array,
    keys: Array,
) -> None:
    """The neighbours with the most votes, added to each text's own terms."""
    size = len(tie_breaks) + 1
    sums, scores = np.zeros(size, np.uint32), np.empty(size, np.uint32)
    ids, spare = np.empty(size, np.uint32), np.empty(size, np.uint64)
    for text in range(len(keys)):
        first, end = text_starts[text], text_starts[text + 1]
        if first == end:
            continue
        total = _vote(text_terms[first:end], says[first:end], starts, dimensions, weights, lengths, sums, ids)
        for at in range(total):
            scores[at], sums[ids[at]] = np.uint32(sums[ids[at]] * commonness[ids[at]] + 1), 0
        total = strongest_first(ids[:total], scores[:total], tie_breaks, keys.shape[1], spare)
        votes = scores[:total].sum()
        for at in range(total):  # The square roots of shares have unit length. A sum holds 1 more than its score.
            sums[ids[at]] = np.ceil(np.sqrt(scores[at] / votes) * neighbour_weight * _ONE) + 1
        for at in range(first, end):
            ids[total] = term = text_terms[at]
            total += sums[term] == 0
            sums[term] = max(sums[term], 1) + own[at]
        for at in range(total):
            scores[at], sums[ids[at]] = sums[ids[at]] - 1, 0
        keep_strongest(ids[:total], scores[:total], tie_breaks, keys[text], spare)


@kernel
def _vote(
    terms: Array, says: Array, starts: Array, dimensions: Array, weights: Array, lengths: Array, sums: Array, ids: Array
) -> int:
    """Add a text's votes to `sums`, and list in `ids` the dimensions that get any. Gives how many do.

    A voter has the say by which it leads the best term left out, so that it comes and goes without a jump.
    """
    last_out = len(terms) - VOTERS - 1
    floor = np.partition(says, last_out)[last_out] if last_out >= 0 else 0.0
    voters, most, total = np.flatnonzero(says > floor), says.max() - floor, np.uint64(0)
    for voter in voters:
        for ahead in range(starts[terms[voter]], starts[terms[voter]] + VOTES, LINE):
            prefetch(dimensions, ahead)
            prefetch(weights, ahead)
    votes = np.empty(VOTES, np.int32)
    for voter in voters:
        term = terms[voter]
        share = (says[voter] - floor) / most / lengths[term] * _ONE
        first, count = np.uint64(starts[term]), np.uint64(min(VOTES, starts[term + 1] - starts[term]))
        for at in range(count):
            votes[at] = share * np.float64(weights[first + at]) ** 2 + 1
        for at in range(count):
            ids[total] = dimension = dimensions[first + at]
            before = sums[dimension]
            sums[dimension] = before + votes[at]
            total += np.uint64(before == 0)
    return np.int64(total)  # type: ignore[return-value]

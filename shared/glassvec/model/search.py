"""The `search` vector: a text's own terms, and the neighbours on which its strongest terms agree.

docs/search.md gives the definition. Every sum is of integers, so no result depends on an order or an id.
"""

from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import LINE, kernel, prefetch
from glassvec.model.census import ABSTRACTS, ARTICLES, TITLES, Census
from glassvec.model.vectors import SCALE, Ranker, Vectors, keep_strongest
from glassvec.model.vocabulary import TermCounts, Vocabulary
from glassvec.text.strings import Numbering, Strings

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
    numbering = Numbering()
    numbering.add(Strings.of(vocabulary.ids))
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
        is_phrase = np.array([" " in term for term in vocabulary.terms], bool)
        self._weights = self._rarities**recipe.rarity_power * np.where(is_phrase, recipe.phrase_weight, 1)
        self._commonness = np.sqrt((holders + 1) / (holders + 1 + recipe.common_share * articles))

    def vectors(self, found: TermCounts) -> Vectors:
        ranker, recipe, ids, sizes = self._ranker, self._recipe, found.ids, np.diff(found.starts)
        repeats = 1 + np.log(recipe.title_count * found.counts[:, 0] + found.counts[:, 1])
        topicalities = np.exp(self._log_topicalities[ids] * np.repeat(sizes / (sizes + recipe.few_terms), sizes))
        strengths = np.ceil(repeats * self._weights[ids] * topicalities * SCALE)
        says = strengths * self._rarities[ids]
        near = ranker.ranked(_vote, found.starts, ids, says, *self._terms, self._vote_lengths, self._commonness)
        own = Vectors(found.starts, ids, strengths.astype(np.int64))
        own_part = np.ceil(_unit(own) * _ONE).astype(np.uint32)
        # The square roots of shares have unit length.
        near_part = np.ceil(np.sqrt(near.weights / _totals(near)) * recipe.neighbour_weight * _ONE).astype(np.uint32)
        kept = ranker.ranked(_add, *own._replace(weights=own_part), *near._replace(weights=near_part))
        return kept._replace(weights=_unit(kept).astype(np.float32))


def _totals(vectors: Vectors) -> Array:
    """For each weight, the sum over its vector. Running sums that wrap around still differ by the right amount."""
    return np.repeat(np.diff(starts_of(vectors.weights)[vectors.starts]), np.diff(vectors.starts))


def _unit(vectors: Vectors) -> Array:
    squares = vectors._replace(weights=np.square(vectors.weights, dtype=np.int64))
    return np.asarray(vectors.weights / np.sqrt(_totals(squares)))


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
def _vote(
    text_starts: Array,
    text_terms: Array,
    says: Array,
    starts: Array,
    dimensions: Array,
    weights: Array,
    lengths: Array,
    commonness: Array,
    tie_breaks: Array,
    keys: Array,
) -> None:
    """A voter has the say by which it leads the best term left out, so that it comes and goes without a jump."""
    size = len(tie_breaks) + 1
    sums, scores = np.zeros(size, np.uint32), np.empty(size, np.uint32)
    ids, spare = np.empty(size, np.uint32), np.empty(size, np.uint64)
    for text in range(len(keys)):
        first, end = text_starts[text], text_starts[text + 1]
        if first == end:
            continue
        last_out = end - first - VOTERS - 1
        floor = np.partition(says[first:end], last_out)[last_out] if last_out >= 0 else 0.0
        most, total = says[first:end].max() - floor, np.uint64(0)
        voters = first + np.flatnonzero(says[first:end] > floor)
        for term in text_terms[voters]:
            for ahead in range(starts[term], starts[term] + VOTES, LINE):
                prefetch(dimensions, ahead)
                prefetch(weights, ahead)
        for voter in voters:
            term = text_terms[voter]
            share = (says[voter] - floor) / most / lengths[term] * _ONE
            for at in range(np.uint64(starts[term]), np.uint64(min(starts[term] + VOTES, starts[term + 1]))):
                dimension = dimensions[at]
                before = sums[dimension]
                sums[dimension] = before + np.uint32(share * np.float64(weights[at]) ** 2 + 1)
                ids[total] = dimension
                total += np.uint64(before == 0)
        for at in range(total):
            scores[at], sums[ids[at]] = np.uint32(sums[ids[at]] * commonness[ids[at]] + 1), 0
        keep_strongest(ids[:total], scores[:total], tie_breaks, keys[text], spare)


@kernel
def _add(
    starts: Array,
    dimensions: Array,
    weights: Array,
    other_starts: Array,
    other_dimensions: Array,
    other_weights: Array,
    tie_breaks: Array,
    keys: Array,
) -> None:
    size = len(tie_breaks) + 1
    places, scores = np.full(size, size, np.uint32), np.empty(size, np.uint32)
    ids, spare = np.empty(size, np.uint32), np.empty(size, np.uint64)
    for text in range(len(keys)):
        total = own = starts[text + 1] - starts[text]
        for place in range(own):
            ids[place], scores[place] = dimensions[starts[text] + place], weights[starts[text] + place]
            places[ids[place]] = place
        for at in range(other_starts[text], other_starts[text + 1]):
            place = places[other_dimensions[at]]
            if place < own and ids[place] == other_dimensions[at]:  # Otherwise it is left from an earlier text.
                scores[place] += other_weights[at]
            else:
                ids[total], scores[total] = other_dimensions[at], other_weights[at]
                total += 1
        keep_strongest(ids[:total], scores[:total], tie_breaks, keys[text], spare)

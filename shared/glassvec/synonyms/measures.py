"""Numbers that describe a pair of any kind, worked out from its evidence.

They are shares, ratios and capped counts, so that they mean the same in a corpus of any size.
"""

from collections.abc import Hashable, Iterable

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.compiled import kernel
from glassvec.synonyms.contexts import UNIT
from glassvec.synonyms.evidence import SAMPLE, Evidence
from glassvec.synonyms.hypergeometric import p_values

_LEAST_P = 1e-6
_LEAST_DISTANCE = 0.03
_PRIOR_PAIRS = 3


def chance_of(evidence: Evidence, most: int | None = None) -> Array:
    """For each pair, the hypergeometric test's p-value.

    With `most`, it is that of a corpus shrunk until the rarer word is in that many articles at most.
    """
    rarer, commoner = _ordered(evidence, evidence.candidates.articles)
    kept = rarer if most is None else np.minimum(rarer, most)
    counts = (evidence.together, rarer, commoner, evidence.articles)
    return p_values(*((count * kept + rarer // 2) // rarer for count in counts))


def count_measures(evidence: Evidence) -> Arrays:
    pairs = evidence.candidates
    rarer, commoner = _ordered(evidence, pairs.articles)
    less, more = _ordered(evidence, np.sqrt(evidence.repeated / pairs.articles))
    together = evidence.together
    neither = evidence.articles - rarer - commoner + together
    expected = (rarer - together) * (commoner - together) / np.maximum(neither, 1)
    # As if the rarer word were in `SAMPLE` articles at most. A large corpus would otherwise make any two
    # words of one subject look inseparable.
    shrink = np.minimum(SAMPLE / rarer, 1)
    return {
        "rarer articles": np.log(np.minimum(rarer, SAMPLE)),
        "commoner articles": np.log(np.minimum(commoner, SAMPLE)),
        "imbalance": np.log(commoner / rarer),
        "odds": np.log((together * shrink + 0.5) / (expected * shrink + 0.5)),
        "overlap": np.sqrt(together / rarer),
        "significance": -np.log(np.maximum(chance_of(evidence, SAMPLE), _LEAST_P)),
        "lesser repetition": less,
        "greater repetition": more,
    }


def context_measures(evidence: Evidence) -> Arrays:
    """A word's focus is the mean cosine among its articles: low for `suggest`, high for `insulin`."""
    first, second = evidence.candidates.first, evidence.candidates.second
    words, sampled = np.arange(len(evidence.sampled), dtype=np.int32), np.maximum(evidence.sampled, 2)
    squares = _dots(evidence.contexts, words, words) / UNIT**2
    focus = (squares - sampled) / (sampled * (sampled - 1))
    between = _dots(evidence.contexts, first, second) / UNIT**2 / (sampled[first] * sampled[second])
    less, more = _ordered(evidence, np.sqrt(np.maximum(focus, 0)))
    # Between the two mean contexts. Unlike the cosine, it is not distorted by the noise of a small sample.
    distance = np.sqrt(np.maximum(focus[first] + focus[second] - 2 * between, 0))
    return {
        "cosine": cosines(evidence.contexts, first, second),
        "distance": distance,
        "log distance": np.log(distance + _LEAST_DISTANCE),
        "lesser focus": less,
        "greater focus": more,
    }


def cosines(rows: Array, first: Array, second: Array) -> Array:
    every = np.arange(len(rows), dtype=np.int32)
    lengths = np.sqrt(np.maximum(_dots(rows, every, every), 1))
    return np.asarray(_dots(rows, first, second) / (lengths[first] * lengths[second]))


def numbered(keys: Iterable[Hashable]) -> Array:
    """Equal keys get equal numbers, from 0."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def pair_groups(evidence: Evidence, by_word: Array) -> Array:
    """Pairs whose words have the same two numbers get the same number."""
    lower, higher = _ordered(evidence, by_word.astype(np.int64))
    return np.unique(lower << 32 | higher, return_inverse=True)[1]


def group_means(values: Array, groups: Array) -> Array:
    """For each value, the mean of its group. A small group's is drawn toward the mean of all."""
    totals = np.bincount(groups, values) + _PRIOR_PAIRS * values.mean()
    return np.asarray(totals / (np.bincount(groups) + _PRIOR_PAIRS))[groups]


@kernel
def pooled(rows: Array, groups: Array) -> Array:
    """Row i is the sum of the rows in group i."""
    sums = np.zeros_like(rows)
    for row in range(len(rows)):
        for place in range(rows.shape[1]):
            sums[groups[row], place] += rows[row, place]
    return sums


def _ordered(evidence: Evidence, by_word: Array) -> tuple[Array, Array]:
    first, second = by_word[evidence.candidates.first], by_word[evidence.candidates.second]
    return np.minimum(first, second), np.maximum(first, second)


@kernel
def _dots(rows: Array, first: Array, second: Array) -> Array:
    dots = np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        one, other, total = rows[first[pair]], rows[second[pair]], 0
        for place in range(len(one)):
            total += np.int64(one[place]) * other[place]
        dots[pair] = total
    return dots

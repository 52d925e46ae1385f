"""Numbers that describe a pair of any kind, worked out from its evidence.

They are shares, ratios and capped counts, so that they mean the same in a corpus of any size.
"""

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.compiled import kernel
from glassvec.synonyms.contexts import UNIT
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.forms import WORD
from glassvec.synonyms.hypergeometric import p_values
from glassvec.synonyms.numbering import numbered_pairs
from glassvec.synonyms.scan import IN_LOWER_CASE, IN_ONE_SENTENCE, IN_TITLE, MEETINGS, SAMPLE, TOGETHER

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
    return {
        "rarer articles": np.log(np.minimum(rarer, SAMPLE)),
        "commoner articles": np.log(np.minimum(commoner, SAMPLE)),
        "imbalance": np.log(commoner / rarer),
        "odds": _odds(together, expected, rarer),
        "overlap": np.sqrt(together / rarer),
        "significance": -np.log(np.maximum(chance_of(evidence, SAMPLE), _LEAST_P)),
        "lesser repetition": less,
        "greater repetition": more,
    }


def context_measures(evidence: Evidence) -> Arrays:
    """A word's focus is the mean cosine among its articles: low for `suggest`, high for `insulin`."""
    first, second = evidence.candidates.first, evidence.candidates.second
    focus, distance = _focus_and_distance(evidence.contexts, evidence.sampled, first, second)
    less, more = _ordered(evidence, focus)
    return {
        "cosine": cosines(evidence.contexts, first, second),
        "distance": distance,
        "log distance": np.log(distance + _LEAST_DISTANCE),
        "lesser focus": less,
        "greater focus": more,
    }


def pooled_measures(evidence: Evidence, groups: Array) -> Arrays:
    """As if the words of each group were one word."""
    pairs, alike = evidence.candidates, pair_groups(evidence, groups)
    first, second = groups[pairs.first], groups[pairs.second]
    contexts, articles = pooled(evidence.contexts, groups), np.bincount(groups, pairs.articles)
    _, distance = _focus_and_distance(contexts, np.bincount(groups, evidence.sampled), first, second)
    rarer = np.minimum(articles[first], articles[second])
    together = np.bincount(alike, evidence.together)[alike]
    expected = np.bincount(alike, pairs.articles[pairs.first] * pairs.articles[pairs.second] / evidence.articles)[alike]
    size, odds = np.log(np.minimum(rarer, SAMPLE)), _odds(together, expected, rarer)
    return {
        "articles": size,
        "cosine": cosines(contexts, first, second),
        "distance": distance,
        "distance by articles": distance * size,
        "odds": odds,
        "odds by articles": odds * size,
        "overlap": np.sqrt(np.minimum(together / rarer, 1)),
    }


def usage_measures(evidence: Evidence) -> Arrays:
    """How each term is written, and what stands beside it."""
    pairs = evidence.candidates
    shares = evidence.neighbours / np.maximum(evidence.sampled, 1)[:, None, None]
    roots = np.sqrt(shares.reshape(len(shares), -1) / 2)
    measures = {"same neighbours": (roots[pairs.first] * roots[pairs.second]).sum(axis=1)}
    for name, by_word in (
        ("share in titles", np.sqrt(evidence.uses[:, IN_TITLE] / pairs.articles)),
        ("share in lower case", evidence.uses[:, IN_LOWER_CASE] / pairs.articles),
        ("share after a word", shares[:, 0, WORD]),
        ("share before a word", shares[:, 1, WORD]),
    ):
        measures[f"lesser {name}"], measures[f"greater {name}"] = _ordered(evidence, by_word)
    return measures


def meeting_measures(meetings: Array) -> Arrays:
    """Of the articles that hold both terms. Siblings are listed together, and synonyms gloss one another."""
    shares = meetings / (meetings[:, [TOGETHER]] + 1)
    return {MEETINGS[way]: np.sqrt(shares[:, way]) for way in range(TOGETHER + 1, len(MEETINGS))} | {
        "apart": 1 - shares[:, IN_ONE_SENTENCE] - 1 / (meetings[:, TOGETHER] + 1)
    }


def common_measures(evidence: Evidence) -> Arrays:
    """Those that every kind of pair has."""
    measures = count_measures(evidence) | context_measures(evidence) | usage_measures(evidence)
    measures["distance by articles"] = measures["distance"] * measures["rarer articles"]
    return measures | meeting_measures(evidence.meetings)


def cosines(rows: Array, first: Array, second: Array) -> Array:
    every, first, second = np.arange(len(rows), dtype=np.int32), first.astype(np.int32), second.astype(np.int32)
    lengths = np.sqrt(np.maximum(_dots(rows, every, every), 1))
    return np.asarray(_dots(rows, first, second) / (lengths[first] * lengths[second]))


def pair_groups(evidence: Evidence, by_word: Array) -> Array:
    """Pairs whose words have the same two numbers get the same number."""
    return numbered_pairs(*_ordered(evidence, by_word))[1]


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


def _odds(together: Array, expected: Array, rarer: Array) -> Array:
    # As if the rarer word were in `SAMPLE` articles at most. A large corpus would otherwise make any two
    # words of one subject look inseparable.
    shrink = np.minimum(SAMPLE / rarer, 1)
    return np.asarray(np.log((together * shrink + 0.5) / (expected * shrink + 0.5)))


def _focus_and_distance(contexts: Array, sampled: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """The distance is between two mean contexts. Unlike a cosine, it is not distorted by a small sample's noise."""
    words, sampled = np.arange(len(sampled), dtype=np.int32), np.maximum(sampled, 2)
    focus = (_dots(contexts, words, words) / UNIT**2 - sampled) / (sampled * (sampled - 1))
    between = _dots(contexts, first, second) / UNIT**2 / (sampled[first] * sampled[second])
    return np.sqrt(np.maximum(focus, 0)), np.sqrt(np.maximum(focus[first] + focus[second] - 2 * between, 0))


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

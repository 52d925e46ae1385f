"""Which pairs to judge first: those whose probability is nearest the cut, where a label is likeliest to matter."""

from collections.abc import Iterator

import numpy as np

from glassvec.arrays import Arrays, to_lines
from glassvec.judging.labels import OPERATOR, LabelSet
from glassvec.judging.sample import Sample
from glassvec.synonyms.pairs import Pair
from glassvec.synonyms.scorer import CUT

_LONGEST = 20_000


def nearest_the_cut(dossier: Arrays, sample: Sample) -> list[Pair]:
    """The scored candidates, less those that the sample has no words for. With no articles at all, any will do."""
    pairs = []
    for kind in dict.fromkeys(name.partition("/")[0] for name in dossier):
        terms, sides, probabilities = (
            to_lines(dossier[f"{kind}/terms"]),
            dossier[f"{kind}/pairs"],
            dossier[f"{kind}/scores"][1],
        )
        is_held = np.array([not sample or sample.may_hold(term) for term in terms], bool)
        rows = np.flatnonzero(is_held[sides].all(axis=0))
        rows = rows[np.argsort(abs(probabilities[rows] - CUT), kind="stable")[:_LONGEST]]
        for first, second, probability in zip(*sides[:, rows].tolist(), probabilities[rows].tolist(), strict=True):
            pairs.append(Pair(terms[first], terms[second], round(probability, 4), kind))
    return sorted(pairs, key=lambda pair: (abs(pair.probability - CUT), pair))[:_LONGEST]


def waiting_for(judge: str, queue: list[Pair], labels: LabelSet) -> Iterator[Pair]:
    """Another judge's answer takes no pair off the queue, so that two can be compared. The operator's does."""
    return (pair for pair in queue if not labels.by_judge.get(pair[:2], {}).keys() & {judge, OPERATOR})

"""How well probabilities agree with labels."""

from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.synonyms.scorer import CUT

_BINS = 10


class Quality(NamedTuple):
    precision: float
    recall: float
    """Both at the cut."""
    average_precision: float
    calibration_error: float
    """The gap between mean probability and share of synonyms, averaged over ten bins of equal width."""


def assess(probabilities: Array, labels: Array, cut: float = CUT) -> Quality:
    """A ratio with nothing to count, such as precision when no pair reaches the cut, is 0."""
    accepted, synonyms = probabilities >= cut, max(labels.sum(), 1)
    right = labels[accepted].sum()
    # Equal probabilities are one rank.
    _, ranks = np.unique(-probabilities, return_inverse=True)
    hits = np.bincount(ranks, labels)
    precisions = hits.cumsum() / np.bincount(ranks).cumsum()
    gaps = np.bincount(np.minimum(probabilities * _BINS, _BINS - 1).astype(int), probabilities - labels)
    return Quality(
        float(right / max(accepted.sum(), 1)),
        float(right / synonyms),
        float(precisions @ hits / synonyms),
        float(np.abs(gaps).sum() / max(len(labels), 1)),
    )

"""How well scores agree with the truth, on the data itself and on bootstrap samples of it."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import ttest_ind_from_stats

from glassvec.arrays import Array, Arrays
from glassvec.evaluation.resampling import Interval, Statistic, resampled

FOLDS = 5


@dataclass(frozen=True)
class Estimates:
    """One statistic for several methods, on the same items."""

    values: dict[str, float]
    draws: Arrays

    @classmethod
    def of(cls, statistic: Statistic, methods: Arrays, truth: Array, draws: int) -> "Estimates":
        values = {name: observed(statistic, scores, truth) for name, scores in methods.items()}
        return cls(values, resampled(statistic, methods, truth, draws))

    def interval(self, method: str) -> Interval:
        return Interval.around(self.values[method], self.draws[method])

    def lead(self, method: str, other: str) -> Interval:
        return Interval.around(self.values[method] - self.values[other], self.draws[method] - self.draws[other])


def observed(statistic: Statistic, scores: Array, truth: Array) -> float:
    return float(statistic(scores, truth, np.ones((1, len(truth))))[0]) if len(truth) else np.nan


def mean(scores: Array, _: Array, counts: Array) -> Array:
    return np.asarray(counts @ scores / counts.sum(axis=1))


def spearman(scores: Array, truth: Array, counts: Array) -> Array:
    one, other = _centred_ranks(scores, counts), _centred_ranks(truth, counts)
    return _ratio(_sums(counts, one, other), np.sqrt(_sums(counts, one, one) * _sums(counts, other, other)))


def area_under_roc(scores: Array, labels: Array, counts: Array) -> Array:
    positives, negatives = counts @ labels, counts @ (1 - labels)
    return 0.5 + _ratio((counts * _centred_ranks(scores, counts)) @ labels, positives * negatives)


def ratio_of_means(scores: Array, labels: Array, counts: Array) -> Array:
    """The paper's discrimination ratio. It is not defined unless the mean of the negative pairs is above 0."""
    positives, negatives = (_ratio(counts @ (scores * side), counts @ side) for side in (labels, 1 - labels))
    return _ratio(positives, negatives)


def fold_test(one: Array, other: Array, truth: Array) -> float:
    """The paper's test: a method's correlations in five random parts of the pairs, against another's."""
    folds = np.random.default_rng(0).permutation(len(truth)) % FOLDS == np.arange(FOLDS)[:, None]
    return t_test(*(spearman(scores, truth, folds.astype(int)) for scores in (one, other)))


def t_test(one: Array, other: Array) -> float:
    """The p-value, unpaired and two-tailed."""
    if min(len(one), len(other)) < 2:
        return np.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        summaries = [value for sample in (one, other) for value in (sample.mean(), sample.std(ddof=1), len(sample))]
        return float(ttest_ind_from_stats(*summaries).pvalue)


def _centred_ranks(values: Array, counts: Array) -> Array:
    """Each item's rank in each draw, less the mean rank. Equal values share a rank."""
    order = np.argsort(values)
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    up_to = counts[:, order].cumsum(axis=1)[:, sizes.cumsum() - 1]
    return np.asarray((up_to - (np.diff(up_to, prepend=0) + up_to[:, -1:]) / 2)[:, groups])


def _sums(*factors: Array) -> Array:
    return np.asarray(np.einsum("ij,ij,ij->i", *factors))


def _ratio(above: Array, below: Array) -> Array:
    return np.asarray(np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0))

"""Statistics over many random draws, and the intervals that those give."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, Arrays

DRAWS = 10_000
_CELLS = 1_000_000
"""Draws are made in batches of about this many pairs."""
Statistic = Callable[[Array, Array, Array], Array]
"""Takes scores, the truth, and for each draw how often every item occurs in it. Gives a value for each draw."""


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Array) -> "Interval":
        """95%, by the percentile method."""
        low, high = np.percentile(draws, [2.5, 97.5])
        return cls(float(draws.mean()), float(low), float(high))

    @classmethod
    def around(cls, value: float, draws: Array) -> "Interval":
        """With the value that was observed in place of the mean. Draws in which it is not defined are passed over."""
        defined = draws[np.isfinite(draws)]
        return cls.of(defined)._replace(mean=value) if len(defined) else cls(value, np.nan, np.nan)

    def __str__(self) -> str:
        if np.isnan(self.mean):
            return "none"
        return f"{self.mean:.3f} ({self.low:.3f} to {self.high:.3f})"


def shuffled(scores: Array, labels: Array, draws: int = DRAWS) -> Array:
    """What average precision would be if the scores knew nothing of the labels."""
    random = np.random.default_rng(0)
    batches = (random.permuted(np.tile(labels, (rows, 1)), axis=1) for rows in _batches(draws, len(labels)))
    return np.concatenate([average_precisions(scores, hits, np.ones_like(hits)) for hits in batches])


def bootstrapped(methods: Arrays, labels: Array, draws: int = DRAWS) -> Arrays:
    """Average precision. A sample with no synonym is passed over."""

    def statistic(scores: Array, labels: Array, counts: Array) -> Array:
        counts = counts[counts @ labels > 0]
        return average_precisions(scores, counts * labels, counts)

    return resampled(statistic, methods, labels, draws)


def resampled(statistic: Statistic, methods: Arrays, truth: Array, draws: int) -> Arrays:
    """The bootstrap. Every method sees the same samples, so differences are paired."""
    random, size = np.random.default_rng(0), len(truth)
    found: dict[str, list[Array]] = {name: [] for name in methods}
    for rows in _batches(draws, size):
        counts = random.multinomial(size, np.full(size, 1 / size), rows)
        for name, scores in methods.items():
            found[name].append(statistic(scores, truth, counts))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def average_precisions(scores: Array, hits: Array, counts: Array) -> Array:
    """In draw i, pair j occurs `counts[i, j]` times, `hits[i, j]` of them as a synonym. Equal scores are one rank."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    right, taken = (values[:, order].cumsum(axis=1)[:, ends] for values in (hits, counts))
    return np.asarray((np.diff(right, prepend=0) * right / np.maximum(taken, 1)).sum(axis=1) / right[:, -1])


def _batches(draws: int, size: int) -> Iterator[int]:
    step = max(_CELLS // size, 1)
    return (min(step, draws - done) for done in range(0, draws, step))

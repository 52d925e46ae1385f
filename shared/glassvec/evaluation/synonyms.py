"""The experiments of Yeganova et al.: which method best tells synonyms from other pairs?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, brier_score_loss

from glassvec.arrays import Array, Arrays
from glassvec.errors import InputError
from glassvec.evaluation.calibration import FOLDS, REGRESSIONS, held_out
from glassvec.evaluation.resampling import Interval, bootstrapped, shuffled
from glassvec.evaluation.tables import table
from glassvec.synonyms.candidates import Terms
from glassvec.synonyms.kinds import KINDS
from glassvec.synonyms.labels import shipped_labels
from glassvec.synonyms.quality import assess
from glassvec.synonyms.same_stem import share_stem
from glassvec.synonyms.scorer import CUT
from glassvec.synonyms.user_labels import answers_in, read_labels

Labels = Mapping[Terms, bool]
Scores = Mapping[Terms, float]
"""For the pairs that a method knows."""


@dataclass(frozen=True)
class Comparison:
    """Some labelled pairs that every method knows."""

    name: str
    labels: Array
    scores: Arrays
    """By method."""
    coverage: str

    @classmethod
    def of(cls, name: str, labels: Labels, methods: Mapping[str, Scores]) -> "Comparison":
        pairs = sorted(pair for pair in labels if all(pair in scores for scores in methods.values()))
        answers = np.array([labels[pair] for pair in pairs], bool)
        known = ", ".join(f"{method} {len(labels.keys() & scores.keys()):,}" for method, scores in methods.items())
        return cls(
            name,
            answers,
            {method: np.array([scores[pair] for pair in pairs]) for method, scores in methods.items()},
            f"Every method knows {len(pairs):,} of {len(labels):,} pairs ({known}), and {answers.sum():,} of those "
            "are synonyms.",
        )

    @property
    def is_large_enough(self) -> bool:
        return bool(min(self.labels.sum(), (~self.labels).sum()) >= FOLDS)


def labelled_sets(file: Path | None) -> dict[str, Labels]:
    """A file's pairs in the paper's two sets, or else the test part of our own labels, kind by kind."""
    if file is None:
        return {kind: shipped_labels(kind, "test") for kind in KINDS}
    if not (labels := answers_in(read_labels(file))):
        raise InputError(f"{file} has no labelled pair. A row is two terms and 1 or 0.")
    return by_stem(labels)


def by_stem(labels: Labels) -> dict[str, Labels]:
    """The paper's two sets, if they have any pair."""
    names = {"same-stem": True, "different-stem": False}
    sets = {name: {pair: labels[pair] for pair in labels if share_stem(pair) == same} for name, same in names.items()}
    return {name: pairs for name, pairs in sets.items() if pairs}


def report(comparison: Comparison, draws: int) -> Iterator[str]:
    """Lines of Markdown."""
    yield from [f"## {comparison.name}", "", comparison.coverage, ""]
    if not comparison.is_large_enough:
        yield from [f"Too few to compare: it takes {FOLDS} synonym pairs and {FOLDS} others.", ""]
        return
    samples = bootstrapped(comparison.scores, comparison.labels, draws)
    yield from table(
        ["Method", "Average precision", "Shuffled (95%)", "Bootstrap (95%)"], _rankings(comparison, samples, draws)
    )
    if len(samples) > 1:
        yield from table(["Difference", "Bootstrap (95%)", "Significant"], _differences(samples))
    at_cut = [f"Pairs at {CUT}", "Precision", "Recall", "Calibration error", "Brier score"]
    yield from table(["Method", f"Regression ({FOLDS}-fold)", *at_cut], _calibrations(comparison))


def _rankings(comparison: Comparison, samples: Arrays, draws: int) -> Iterator[list[object]]:
    labels = comparison.labels
    for method, scores in comparison.scores.items():
        chance = Interval.of(shuffled(scores, labels, draws))
        yield [method, float(average_precision_score(labels, scores)), chance, Interval.of(samples[method])]


def _differences(samples: Arrays) -> Iterator[list[object]]:
    for better, worse in combinations(sorted(samples, key=lambda method: -samples[method].mean()), 2):
        gap = Interval.of(samples[better] - samples[worse])
        yield [f"{better} − {worse}", gap, "yes" if gap.low > 0 else "no"]


def _calibrations(comparison: Comparison) -> Iterator[list[object]]:
    labels = comparison.labels
    for method, scores in comparison.scores.items():
        for name, regression in REGRESSIONS.items():
            probabilities = held_out(regression, scores, labels)
            quality, accepted = assess(probabilities, labels), int((probabilities >= CUT).sum())
            precision = quality.precision if accepted else "none"
            brier = float(brier_score_loss(labels, probabilities))
            yield [method, name, accepted, precision, quality.recall, quality.calibration_error, brier]

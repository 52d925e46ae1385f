"""The statistics that compare synonym methods."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from glassvec.evaluation.calibration import REGRESSIONS, held_out
from glassvec.evaluation.resampling import Interval, average_precisions, bootstrapped, shuffled
from glassvec.evaluation.synonyms import Comparison, by_stem

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.normal(size=2000)
TRUTH = 1 / (1 + np.exp(-2 * SCORES))
LABELS = RANDOM.random(2000) < TRUTH


def test_average_precision_is_scikit_learns_with_ties_and_repeats():
    scores, labels = SCORES[:60].round(1), LABELS[:60]
    counts = np.random.default_rng(1).integers(3, size=(10, 60))
    expected = [average_precision_score(labels.repeat(row), scores.repeat(row)) for row in counts]
    assert average_precisions(scores, counts * labels, counts) == pytest.approx(expected)


def test_shuffling_gives_the_papers_interval():
    """Table 3 of Yeganova et al.: 399 synonyms in 500 pairs give 0.8003 (0.7659 to 0.8343)."""
    draws = shuffled(SCORES[:500], np.arange(500) < 399)
    assert len(draws) == 10_000
    assert Interval.of(draws) == pytest.approx((0.8003, 0.7659, 0.8343), abs=0.002)


def test_bootstrap_samples_are_shared_between_methods():
    draws = bootstrapped({"one": SCORES, "same ranks": np.exp(SCORES), "worse": -SCORES}, LABELS, 600)
    assert np.array_equal(draws["one"], draws["same ranks"])
    assert (draws["one"] > draws["worse"]).all()
    interval = Interval.of(draws["one"])
    assert interval.low < average_precision_score(LABELS, SCORES) < interval.high < interval.low + 0.05


def test_a_sample_with_no_synonym_is_passed_over():
    draws = bootstrapped({"perfect": np.array([3.0, 2, 1])}, np.array([True, False, False]), 100)["perfect"]
    assert set(draws) == {1} and len(draws) < 100


@pytest.mark.parametrize("regression", REGRESSIONS.values())
def test_held_out_probabilities_are_near_the_true_ones(regression):
    assert np.abs(held_out(regression, SCORES, LABELS) - TRUTH).mean() < 0.03


def test_no_pair_is_scored_by_a_fit_that_saw_it():
    scores = np.arange(50.0)
    assert not held_out(lambda seen, _, new: np.isin(new, seen), scores, LABELS[:50]).any()


def test_methods_are_compared_on_the_pairs_that_all_know():
    labels = {("graft", "grafts"): True, ("organ", "organic"): False, ("inmates", "prisoners"): True}
    sets = by_stem(labels)
    assert list(sets["different-stem"]) == [("inmates", "prisoners")]
    methods = {"all": dict.fromkeys(labels, 0.5), "some": {("organ", "organic"): 0.25}}
    comparison = Comparison.of("same-stem", sets["same-stem"], methods)
    assert comparison.labels.tolist() == [False] and comparison.scores["some"].tolist() == [0.25]
    assert "1 of 2 pairs (all 2, some 1)" in comparison.coverage

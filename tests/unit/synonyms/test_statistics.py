"""The hypergeometric test, fitting, calibration and the measures of quality."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import hypergeom

from glassvec.synonyms.fitting import calibrate, fit, recalibrated
from glassvec.synonyms.hypergeometric import p_values
from glassvec.synonyms.quality import assess
from glassvec.synonyms.scorer import CLASS, CUT, Scorer, Weight, as_published

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@st.composite
def tables(draw):
    articles = draw(st.integers(1, 40) | st.integers(1, 5000))
    first, second = draw(st.integers(1, articles)), draw(st.integers(1, articles))
    return draw(st.integers(max(first + second - articles, 0), min(first, second))), first, second, articles


def p_value(*table):
    return p_values(*(np.array([count]) for count in table))[0]


@seeded
@given(tables())
def test_p_values_agree_with_scipy(table):
    together, first, second, articles = table
    assert p_value(*table) == pytest.approx(hypergeom.sf(together - 1, articles, first, second), 1e-6, 1e-250)


@pytest.mark.parametrize("together", [0, 140_000, 146_300, 147_500])
def test_p_values_at_the_size_of_pubmed(together):
    expected = hypergeom.sf(together - 1, 41_000_000, 2_000_000, 3_000_000)
    assert p_value(together, 2_000_000, 3_000_000, 41_000_000) == pytest.approx(expected, 1e-4)


def test_pav_pools_adjacent_violators():
    labels = np.array([0, 1, 0, 0, 1, 1, 0, 1], bool)
    assert calibrate(np.arange(8.0), labels) == [(0, 0), (2, 0.3333), (5, 0.6667), (7, 1)]


@seeded
@given(st.lists(st.tuples(st.integers(-5, 5), st.booleans()), min_size=1))
def test_a_calibration_is_a_rising_function_in_any_order_of_the_labels(rows):
    scores, labels = map(np.array, zip(*rows, strict=True))
    curve = calibrate(scores, labels)
    assert (np.diff(curve, axis=0)[:, 0] > 0).all() and (np.diff(curve, axis=0)[:, 1] >= 0).all()
    assert curve == calibrate(scores[::-1], labels[::-1])


def test_fitting_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    measures = {"signal": rng.normal(5, 2, 6000), "noise": rng.normal(size=6000), "constant": np.ones(6000)}
    truth = expit(measures["signal"] - 4)
    scorer = fit(measures, rng.random(6000) < truth, [str(row // 3) for row in range(6000)])
    assert [weight.slope for weight in scorer.weights.values()] == pytest.approx([1, 0, 0], abs=0.1)
    assert np.abs(scorer.probabilities(measures) - truth).mean() < 0.02
    assert Scorer.from_json(scorer.to_json()) == scorer


def test_a_measure_beyond_its_fitted_range_pulls_no_further():
    scorer = Scorer(-1.0, {"x": Weight(2.0, low=0.0, high=1.0)}, [(-3.0, 0.0), (5.0, 1.0)])
    assert scorer.probabilities({"x": np.array([-9, 0, 0.5, 1, 9])}).tolist() == [0.25, 0.25, 0.375, 0.5, 0.5]


def test_published_probabilities_take_four_values_and_never_overstate():
    probabilities = np.linspace(CUT, 1, 999)
    assert set(as_published(probabilities).tolist()) == {0.92, 0.94, 0.96, 0.98}
    assert (as_published(probabilities) <= probabilities).all()


def test_quality_on_a_worked_case():
    quality = assess(np.array([0.95, 0.99, 0.95, 0.55, 0.15]), np.array([1, 1, 0, 1, 0], bool))
    assert quality == pytest.approx((2 / 3, 2 / 3, (1 + 2 / 3 + 3 / 4) / 3, (0.89 + 0.45 + 0.15) / 5))


def test_a_trait_adds_to_the_score_and_a_class_shares_one_probability():
    rng = np.random.default_rng(0)
    signal, endings = rng.normal(size=4000), rng.choice(["ed", "ic"], 4000)
    measures = {"signal": signal, "ending": endings, CLASS: rng.choice(["", "plural"], 4000)}
    labels = rng.random(4000) < expit(signal + 2 * (endings == "ed"))
    scorer, plurals = fit(measures, labels, list(map(str, range(4000)))), measures[CLASS] == "plural"
    assert scorer.traits["ending"]["ed"] - scorer.traits["ending"]["ic"] == pytest.approx(2, abs=0.25)
    assert scorer.probabilities(measures)[plurals] == pytest.approx(labels[plurals].mean(), abs=1e-4)
    assert Scorer.from_json(scorer.to_json()) == scorer


def test_new_labels_weigh_as_much_as_those_behind_the_calibration():
    scorer = Scorer(0.0, {"x": Weight(1.0, -9.0, 9.0)}, [(0.0, 0.5), (4.0, 1.0)], support=[10.0, 30.0])
    again = recalibrated(scorer, {"x": np.full(10, 4.0)}, np.zeros(10, bool))
    assert (again.curve, again.support) == ([(0, 0.5), (4, 0.75)], [10, 40])

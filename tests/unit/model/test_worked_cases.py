"""Corpora small enough to work out in the margin. The kernels and the reference must both get them right."""

from math import log

import pytest

from glassvec.model.settings import PAPER_THRESHOLDS, ModelSettings, Thresholds
from tests import reference
from tests.unit.model.built import Built

# Frequencies: ant 4, bee 4, cod 2, doe 2, elk 2.
# Pair       product  count
# cod doe       4       2
# ant elk       8       1
# bee elk       8       1
# ant bee      16       3
ANIMALS = [("ant, bee", "")] * 3 + [("cod", "doe"), ("cods", "cod doe"), ("ant", "elk"), ("bee", "elk")]


def weight(ratio):
    return round(4096 * log(ratio))


@pytest.fixture(params=[Built, reference.build])
def build(request):
    return lambda articles, **settings: request.param(articles, ModelSettings(synonyms=False, **settings))


@pytest.fixture
def plain_bins(monkeypatch):
    monkeypatch.setattr(ModelSettings, "thresholds", lambda *_: Thresholds(1, 0, 0, 0, 1))
    return {"preset": "paper", "basic": True}


def test_one_bin_divides_every_count_by_the_average(build, plain_bins):
    model = build(ANIMALS, **plain_bins)
    assert model.frequencies == {"ant": 4, "bee": 4, "cod": 2, "doe": 2, "elk": 2}
    # The average is 7/4, so cod and doe have 8/7, which is under 1.25.
    strong = weight(12 / 7)
    assert model.vectors == {
        "ant": [("bee", strong)],
        "bee": [("ant", strong)],
        "cod": [],
        "doe": [],
        "elk": [],
    }


def test_equal_products_share_a_bin_and_the_remainder_joins_the_last(build, plain_bins):
    # Bins of 2 would part the two pairs at 8. Kept together they leave one pair over, so all are in one bin.
    assert build(ANIMALS, bin_size=2, **plain_bins).vectors["ant"] == [("bee", weight(12 / 7))]


def test_smoothing_pools_bins_whose_averages_fall(build, plain_bins):
    # Bins of 1 average 2, 1 and 3. Plain, every ratio is 1. Smoothed, the first two both expect 4/3.
    assert not any(build(ANIMALS, bin_size=1, **plain_bins).vectors.values())
    smoothed = build(ANIMALS, bin_size=1, basic=True).vectors
    assert (smoothed["cod"], smoothed["ant"]) == ([("doe", weight(3 / 2))], [])


def test_a_ratio_of_exactly_five_fourths_is_kept_and_ties_go_by_text(build, plain_bins):
    # Three pairs count 2 and two count 1: the average is 8/5.
    articles = [("hub, yak", ""), ("hub, éland", ""), ("hub, cod", "")] * 2 + [
        ("hub ant", ""),
        ("hub bee", ""),
    ]
    model = build(articles, dimensions=2, **plain_bins)
    assert model.vectors["hub"] == [("cod", weight(1.25)), ("yak", weight(1.25))]


def test_an_article_sums_the_vectors_of_its_terms_once_each():
    articles = [("hub, yak", "")] * 6 + [("hub, cod", "")] * 4 + [("ant bee", ""), ("doe elk", "")]
    settings = ModelSettings(basic=True, synonyms=False, min_articles=1)
    article = ("Yak and cod", "The yaks, a hub and an unknown.")
    yak, cod = weight(6 / 3), weight(4 / 3)
    expected = [("hub", yak + cod), ("yak", yak), ("cod", cod)]
    assert Built(articles, settings).article_vectors([article]) == [expected]
    assert reference.build(articles, settings).article_vector(article) == expected


@pytest.mark.parametrize(("fillers", "is_phrase"), [(98, False), (99, True)])
def test_a_bigram_needs_an_odds_ratio_of_ten(build, fillers, is_phrase):
    # 11 / ((11 + n) / (1 + n)) reaches 10 at n = 99.
    articles = [("nitric oxide", "")] * 11 + [(f"x{n}, y{n}", "") for n in range(fillers)]
    model = build(articles, min_articles=1)
    assert ("nitric oxide" in model.terms) == is_phrase
    assert model.frequencies["oxide"] == (0 if is_phrase else 11)


@pytest.mark.parametrize(("apart", "is_phrase"), [(14, True), (15, False)])
def test_a_trigram_needs_three_tenths_of_its_rarer_bigram(build, apart, is_phrase):
    articles = [("hepatitis B virus", "")] * 6 + [("hepatitis B, B virus", "")] * apart
    model = build(articles)
    assert ("hepatitis b virus" in model.terms) == is_phrase
    assert model.frequencies["b virus"] == (apart if is_phrase else apart + 6)


@pytest.mark.parametrize(
    ("capitals", "lower", "listed", "is_term"),
    [
        ("activated clotting time (ACT)", 6, None, True),
        ("activated clotting time (ACT)", 5, None, False),
        ("a new score (ACT)", 6, None, False),
        ("ACT", 6, frozenset({"act"}), True),
        ("activated clotting time (ACT)", 6, frozenset({"map"}), False),
    ],
)
def test_an_abbreviation_is_defined_and_rarer_than_its_word(build, capitals, lower, listed, is_term):
    model = build([("", capitals)] * 5 + [("", "drugs act")] * lower, abbreviations=listed)
    assert ("ACT" in model.terms) == is_term
    assert model.frequencies["act"] == (lower if is_term else lower + 5)


def test_the_papers_words_are_in_100_titles_and_25_abstracts(build):
    articles = [("ant, bee, cod", "ant, bee, cod")] * 24 + [("ant, bee, cod", "")] * 75 + [("ant, bee", "ant, cod")]
    assert build(articles, preset="paper").terms == {"ant"}


def test_thresholds_scale_with_the_corpus_up_to_the_papers():
    thresholds = ModelSettings().thresholds
    assert thresholds(3_000) == (5, 0, 0, 0, 1)
    assert thresholds(2_600_000) == (5, 10, 2, 100, 2)
    assert thresholds(41_000_000) == PAPER_THRESHOLDS._replace(articles=5)

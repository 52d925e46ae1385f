from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.model.settings import ModelSettings, Thresholds
from glassvec.model.vocabulary import kind_of
from tests import reference
from tests.support.corpora import make_records
from tests.unit.model.built import Built


def agreed(articles, **options):
    """The build, once it is seen to equal the reference."""
    settings = ModelSettings(synonyms=False, **options)
    built, expected = Built(articles, settings), reference.build(articles, settings)
    assert built.terms == expected.terms
    assert Counter(built.frequencies) == expected.frequencies
    assert built.counts() == {**expected.counts, **{(b, a): n for (a, b), n in expected.counts.items()}}
    assert built.vectors == expected.vectors
    some = [*articles[:40], ("", "")]
    assert built.article_vectors(some) == list(map(expected.article_vector, some))
    return built


def generated(n, seed):
    return [(record.title, record.abstract) for record in make_records(n, seed)]


@pytest.mark.parametrize(
    "options",
    [{}, {"basic": True, "dimensions": 7}, {"bin_size": 100, "min_articles": 2, "dimensions": 20}],
    ids=str,
)
def test_generated_corpora(options):
    built = agreed(generated(250, seed=len(options)), **options)
    assert sum(map(bool, built.vectors.values())) > 400
    assert ({"bigram", "abbreviation"} <= set(map(kind_of, built.terms))) != built.job.settings.basic


def test_plain_bins_with_every_threshold_in_play(monkeypatch):
    monkeypatch.setattr(ModelSettings, "thresholds", lambda *_: Thresholds(3, 1, 4, 6, 8))
    articles = generated(250, seed=5) + [("Hepatitis B virus", "Hepatitis B virus")] * 6
    articles += [("Vitamin D level", "")] * 3 + [("", "Vitamin D level")] * 5
    built = agreed(articles, preset="paper")
    assert {"hepatitis b virus", "d level"} <= built.terms
    assert "vitamin d level" not in built.terms


def test_the_paper_preset_with_counts_too_large_for_a_byte():
    texts = ["insulin, glucose, type 2 diabetes"] * 300 + ["insulin and the liver"] * 255 + ["liver, virus"] * 120
    built = agreed([(text, text) for text in texts], preset="paper")
    assert (built.counts()["insulin", "type 2"], built.counts()["insulin", "liver"]) == (300, 255)


@pytest.mark.parametrize("articles", [[], [("", "")], [("Aspirin", "")], [("Vitamin D", "It helps bones.")]])
@pytest.mark.parametrize("min_articles", [1, 5])
def test_empty_and_single_articles(articles, min_articles):
    assert agreed(articles, min_articles=min_articles).model.articles == len(articles)


PIECES = [
    "type",
    "2",
    "A",
    "a",
    "T",
    "cell",
    "cells",
    "virus",
    "NO",
    "no",
    "act",
    "ACT",
    "AIDS",
    "aid",
    "of",
    ",",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "a cell type (ACT)", "T cell type 2"]), max_size=8).map(" ".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=12), st.integers(1, 3), st.integers(1, 9), st.integers(1, 5))
def test_corpora_full_of_ties_and_overlapping_phrases(articles, min_articles, bin_size, dimensions):
    built = agreed(articles, min_articles=min_articles, bin_size=bin_size, dimensions=dimensions)
    assert all(built.terms_in(term) == {term} for term in built.terms)

"""The paper's term metrics against the plain reference, and typed terms."""

import math
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec import Model
from glassvec.batch import Corpus, build
from glassvec.errors import GlassvecError, LeftOut, UnknownTerm
from glassvec.model import folder
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import SCALE
from glassvec.records.record import Record
from tests import reference

METRICS = ["direct", "shared", "weighted", "cosine"]


@pytest.fixture(scope="module")
def references(small):
    return {basic: reference.build(small.articles, replace(small.settings, basic=basic)) for basic in (False, True)}


def plain_score(expected, metric, one, other):
    if metric == "direct":
        return float(expected.odds.get((one, other)) or expected.odds.get((other, one), 0))
    ours, theirs = ({term: weight / SCALE for term, weight in expected.vectors[t]} for t in (one, other))
    shared = ours.keys() & theirs.keys()
    if metric == "shared":
        return len(shared)
    if metric == "weighted":
        return sum(len(term.split()) * min(ours[term], theirs[term]) for term in shared)
    lengths = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    return sum(ours[term] * theirs[term] for term in shared) / lengths if shared else 0


@pytest.mark.parametrize("basic", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_related_score_and_percentile_agree_with_the_definition(small, references, metric, basic):
    expected, model = references[basic], Model.load(small.path)
    used = sorted(term for term in expected.terms if expected.frequencies[term])
    for term in used[5::150]:
        scores = {other: plain_score(expected, metric, term, other) for other in used if other != term}
        found = model.related(term, metric, 40, basic=basic)
        best = sorted(filter(None, scores.values()), reverse=True)[:40]
        assert [n.score for n in found] == pytest.approx(best, abs=1e-4)
        assert found == sorted(found, key=lambda n: (-n.score, n.term))
        for other in [*used[::40], *(n.term for n in found)]:
            if other != term:
                assert model.score(term, other, metric, basic=basic) == pytest.approx(scores[other], abs=1e-4)
        for neighbour in found[::7]:
            lower = sum(score < scores[neighbour.term] - 1e-4 for score in scores.values())
            assert neighbour.percentile == pytest.approx(100 * lower / len(scores), abs=1e-3)
            assert model.percentile(term, neighbour.score, metric, basic=basic) == neighbour.percentile
        model.terms(basic=basic).similarity.index()
        assert model.related(term, metric, 40, basic=basic) == found


def test_direct_reaches_past_the_vector(small):
    assert len(small.model.related("patient", "direct", 100)) == 100 > small.settings.dimensions


@given(data=st.data())
def test_scores_are_symmetric_for_composed_phrases_too(small, data):
    words = st.sampled_from([term.term for term in small.model.complete("", 60, basic=True)])
    one, other = (" of ".join(data.draw(st.lists(words, min_size=1, max_size=3))) for _ in range(2))
    for metric in METRICS:
        scores = [small.model.score(*pair, metric, basic=True) for pair in [(one, other), (other, one)]]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)
    assert small.model.score(one, one, "cosine", basic=True) == 1


@pytest.fixture(scope="module")
def medical():
    topics = [
        "Type 2 diabetes is treated with insulin; vitamin D in the kidney",
        "AIDS and NO in the lung, with IL-2",
        "An aid to hearing for the child",
    ]
    records = [Record(n, topics[n % 3], f"filler{n % 40} and padding{n % 37}") for n in range(1, 240)]
    job = Corpus([records]).job(ModelSettings(synonyms=False))
    return Model(build(job).stored(job))


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("Kidneys", ["kidney"]),
        ("  KIDNEY ", ["kidney"]),
        ("vitamin d", ["vitamin d"]),
        ("Vitamin-D", ["vitamin d"]),
        ("AIDS", ["AIDS"]),
        ("aid", ["aid"]),
        ("NO", ["NO"]),
        ("IL-2", ["il-2"]),
        ("insulin in the kidney", ["insulin", "kidney"]),
        ("no insulin", ["insulin"]),
        ("lung, vitamin D", ["lung", "vitamin d"]),
    ],
)
def test_typed_terms(medical, typed, terms):
    assert [term.term for term in medical.term(typed)] == terms


def test_an_unknown_word_makes_a_phrase_unknown(medical):
    assert medical.score("kidney zebra", "kidney") is medical.score("kidney", "") is medical.score("of", "lung") is None
    with pytest.raises(UnknownTerm) as error:
        medical.related("Insulin in the kindey")
    assert error.value.suggestions == ["insulin in the kidney"]


def test_a_number_or_letter_that_is_in_no_term_is_reported(medical):
    left_out = medical.left_out
    assert left_out("Vitamin-D") == left_out("IL-2 in the kidney") == left_out("a lung") == []
    assert left_out("kidney 13, vitamin D and insulin B 400") == ["13", "B", "400"]
    with pytest.warns(LeftOut, match="without the 13") as caught:
        assert medical.related("kidney 13") == medical.related("kidney")
        assert medical.score("kidney", "kidney 13", "cosine") == 1
    assert [warning.filename for warning in caught] == [__file__] * 2


def test_many_percentiles_are_those_of_one_at_a_time_and_much_use_makes_the_index(small, monkeypatch):
    scored = [(term.term, score) for score in (0.5, 0.01) for term in small.model.complete("", 5)]
    expected = [small.model.percentile(*pair, "cosine") for pair in scored]
    terms = Model.load(small.path).terms()
    monkeypatch.setattr("glassvec.model.similarity._WORTH_AN_INDEX", 2 * len(terms.vectors.ids))
    monkeypatch.setattr("glassvec.query.terms._RUN", 3)
    assert terms.percentiles(scored, "cosine") == expected and len(set(expected)) > 2
    assert terms.similarity._by_dimension


def test_a_word_that_is_never_alone_suggests_its_phrases(medical):
    with pytest.raises(UnknownTerm, match="only inside longer terms") as error:
        medical.related("Vitamins")
    assert "vitamin d" in error.value.suggestions


def test_a_phrase_of_stop_words_is_not_its_own_suggestion(medical):
    assert medical.terms().lookup.suggest("a i d") == ["aid"]


def test_completion_puts_common_terms_first(medical):
    found = medical.complete("  FILL", 50)
    assert len(found) == 40 and found == sorted(found, key=lambda term: (-term.articles, term.term))
    assert [term.term for term in medical.complete("ai")] == ["aid", "AIDS"]


def test_bad_questions_get_a_reason(medical):
    for ask, words in [(("x" * 999,), "at most"), (("lung", "euclid"), "cosine"), (("lung", "cosine", 0), "at least")]:
        with pytest.raises(GlassvecError, match=words):
            medical.related(*ask)


def test_a_loaded_model_outlasts_a_new_build_in_its_folder(small, medical, tmp_path):
    shutil.copytree(small.path, tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    folder.save(tmp_path / "model", medical.stored)
    assert loaded.related("patient", "direct", basic=True) == small.model.related("patient", "direct", basic=True)
    assert loaded.synonyms() == small.model.synonyms() != []

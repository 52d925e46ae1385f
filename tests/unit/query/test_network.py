"""The network metric against its definition in dense matrices, and word2vec as a term metric."""

import numpy as np
import orjson
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from glassvec.arrays import starts_of
from glassvec.model.network import FAINT, OWN, POWER, RARITY, SECOND_STEP, STRONGEST, Network
from glassvec.model.vectors import SCALE, Vectors
from glassvec.model.vocabulary import Vocabulary
from tests.unit.test_commands import run  # noqa: F401

# ruff: noqa: F811

WORDS = ["treat", "treated", "treating", "lung", "cancer", "vitamin", *(f"w{n}" for n in range(24))]
TERMS = [*WORDS, "CAT", "lung cancer", "vitamin d", "treated lung cancer"]
ARTICLES = 1000


def random_model(random, terms):
    """By text: frequencies, and vectors that may be empty, the strongest dimension first."""
    vectors = {}
    for term in terms:
        others = random.permutation([other for other in terms if other != term])[: random.integers(len(terms))]
        vectors[term] = dict(zip(others, np.sort(random.integers(900, 20_000, len(others)))[::-1], strict=True))
    return vectors, {term: int(random.integers(1, ARTICLES)) for term in terms}


def by_id(model, terms):
    vectors, frequencies = model
    entries = [(terms.index(other), weight) for term in terms for other, weight in vectors.get(term, {}).items()]
    ids, weights = np.array(entries).T
    starts = starts_of(np.array([len(vectors.get(term, {})) for term in terms]))
    counts = np.array([frequencies.get(term, 0) for term in terms])
    return Vectors(starts, ids.astype(np.uint32), weights.astype(np.uint16)), counts


def lengths(rows):
    return np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-30)


def plain_surroundings(full, basic):
    vectors, frequencies = full[0] | basic[0], np.array([(full[1] | basic[1])[term] for term in TERMS])

    def dense(most):
        rows = [dict(list(vectors[term].items())[:most]) for term in TERMS]
        return np.array([[row.get(other, 0) / SCALE for other in TERMS] for row in rows]) ** POWER

    links, heads, own = np.maximum(dense(None), dense(None).T), dense(STRONGEST), np.eye(len(TERMS))
    links, heads = links / lengths(links), heads / lengths(heads)
    links *= np.maximum(links, links.T) >= FAINT
    stems = np.array([Stemmer.Stemmer("english").stemWord(term) if term in WORDS else term for term in TERMS])
    family = stems[:, None] == stems
    shares = family * frequencies**0.5 / (family @ frequencies**0.5)[:, None]
    parts = np.array([[other in (term, *term.split()) for other in TERMS] for term in TERMS])
    weighted = parts * np.log1p(ARTICLES / (family @ frequencies)) ** RARITY
    return weighted @ (own + shares) @ (OWN * own + links + SECOND_STEP * heads @ heads)


@given(seed=st.integers(0, 1000), query=st.lists(st.sampled_from(TERMS), min_size=1, max_size=3, unique=True))
def test_scores_follow_the_definition_whatever_the_ids(seed, query):
    random = np.random.default_rng(seed)
    full, basic = random_model(random, TERMS), random_model(random, WORDS)
    terms = random.permutation([*TERMS, "", ""]).tolist()  # A service's ids are mixed, and some are out of use.
    last_word = max(map(terms.index, WORDS))
    network = Network(Vocabulary(terms), ARTICLES, by_id(full, terms), by_id(basic, terms[: last_word + 1]))
    rows = plain_surroundings(full, basic)
    ours, ids = sum(rows[TERMS.index(term)] for term in query), list(map(terms.index, query))
    expected = rows / lengths(rows) @ (ours / lengths(ours))
    assert network.with_all(ids)[list(map(terms.index, TERMS))] == pytest.approx(expected, abs=1e-5)
    assert [network.between([terms.index(term)], ids) for term in TERMS] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("basic", [False, True])
def test_related_and_score_agree_and_network_is_the_default(small, basic):
    found = small.model.related("patient", "network", 5, basic=basic)
    assert [small.model.score("patients", n.term, basic=basic) for n in found] == pytest.approx(
        [n.score for n in found], abs=1e-4
    )
    assert len(found) == 5 and small.model.score("patient", "Patients", basic=basic) == 1


@pytest.mark.parametrize("metric", ["direct", "network"])
def test_many_pairs_score_as_each_does_alone(small, metric):
    typed = ["trial", "risk of cells", "unheard", "patient"]
    pairs = [(one, other) for one in typed for other in typed]
    assert small.model.terms().score_all(pairs, metric) == [small.model.score(*pair, metric) for pair in pairs]


@pytest.fixture
def word2vec(tmp_path):
    (tmp_path / "words.vec").write_text("4 2\npatient 1 0\nrisk 0 1\ncell 3 4\ntrial -1 0\n")
    return "--metric", "word2vec", "--word-vectors", tmp_path / "words.vec"


def test_word2vec_sums_phrases_and_needs_no_model(run, word2vec, tmp_path):
    (tmp_path / "pairs.tsv").write_text("term1\tterm2\nPatients\tcell\nrisk of a patient\trisk\nrisk level\tcell\n")
    lines = run("score", tmp_path / "pairs.tsv", *word2vec).splitlines()
    assert [line.split("\t")[-1] for line in lines] == ["word2vec", "0.6", "0.7071", ""]
    assert "--word-vectors" in run("score", tmp_path / "pairs.tsv", *word2vec[:2], status=1)


def test_word2vec_ranks_the_terms_that_it_knows(run, word2vec, small, tmp_path):
    options = *word2vec, "--basic", "--model", small.path
    found = [tuple(orjson.loads(line).values()) for line in run("related", "cells", "--json", *options).splitlines()]
    assert found == [("risk", 0.8, 66.667), ("patient", 0.6, 33.333)]
    (tmp_path / "pairs.tsv").write_text("term1\tterm2\ncell\trisk\n")
    assert run("score", tmp_path / "pairs.tsv", "--percentiles", *options).endswith("\t66.667\t0.8\n")
    assert "no vector for 'level'" in run("related", "level", *options, status=1)

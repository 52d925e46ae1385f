"""Vectors for any text, and the metrics of two."""

from collections import Counter
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec import Article, GlassvecError, Model, to_matrix
from glassvec.batch import Corpus, build
from glassvec.errors import NoKnownTerms
from glassvec.model import grams
from glassvec.model.settings import ModelSettings
from glassvec.query.common_string import longest_common_string
from glassvec.records.record import Record
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import tokenize
from glassvec.text.words import WORD
from tests import reference

SETTINGS = ModelSettings(synonyms=False)
TEXT = st.lists(st.sampled_from(["cell", "cells", "lung", "Tumor", "of", ",", "7"]), max_size=9).map(" ".join)


def runs_in(text):
    tokens = reference.read(text, SETTINGS)
    spans = [tokens[start : start + size] for size in (1, 2, 3) for start in range(len(tokens) - size + 1)]
    return {" ".join(token.word for token in span) for span in spans if all(token.flags & WORD for token in span)}


@given(st.text("abc", max_size=30), st.text("abc", max_size=30))
def test_the_longest_common_string(one, other):
    size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match().size
    found = longest_common_string(one, other)
    assert found in one and found in other and len(found) == (size if size >= 3 else 0)


@given(st.lists(st.tuples(TEXT, TEXT, st.integers(-1, 1)), min_size=1, max_size=8))
def test_runs_are_counted_with_their_signs_and_survive_packing(articles):
    parts, expected = [], Counter()
    for some in (articles[::2], articles[1::2]):
        texts = tokenize(article[:2] for article in some)
        signs = np.array([article[2] for article in some], np.int8)
        parts.append(grams.count_grams(texts, meanings_of(texts, SETTINGS.stopwords), signs))
    for _, abstract, sign in articles:
        expected.update({run: sign for run in runs_in(abstract) if " " in run})
    total = grams.add_up(grams.GramCounts.from_arrays(part.to_arrays()) for part in parts)
    assert sorted(total.counts.tolist()) == sorted(filter(None, expected.values()))


def test_rare_terms_are_those_in_under_25_abstracts(small):
    abstracts = Counter(run for _, abstract in small.articles for run in runs_in(abstract))
    lengths = set()
    for one, other in zip(small.articles[:60], [*small.articles[:3], *small.articles[100:157]], strict=True):
        shared = (runs_in(one[0]) | runs_in(one[1])) & (runs_in(other[0]) | runs_in(other[1]))
        found = small.model.compare(Article(*one), Article(*other))
        assert sorted(found.rare_terms) == sorted(run for run in shared if abstracts[run] < 25)
        assert found.shared_rare_terms == len(" ".join(found.rare_terms).split())
        lengths.update(run.count(" ") for run in found.rare_terms)
    assert lengths == {0, 1, 2}


@pytest.mark.parametrize(("abstracts", "score"), [(24, 3 + 2 * 2 + 3), (25, 0)])
def test_the_edge_of_rarity(abstracts, score):
    records = [Record(n + 1, "Acute renal failure", "Acute renal failure." * (n < abstracts)) for n in range(30)]
    job = Corpus([records]).job(SETTINGS)
    found = Model(build(job).stored(job)).compare("acute renal failure", "In acute renal failures")
    assert found.shared_rare_terms == score


def test_implicit_scores_are_made_of_their_terms(small):
    one, other = Article(*small.articles[0]), Article(small.articles[1][0], small.articles[0][1])
    found = small.model.compare(one, other)
    ours, theirs = (small.model.embed(article, "implicit").to_dict() for article in (one, other))
    shares = {term: len(term.split()) * min(ours[term], theirs[term]) for term in ours.keys() & theirs.keys()}
    assert found.implicit_shared == len(shares) > 0
    assert {d.term: d.share for d in found.implicit_terms} == pytest.approx(shares, abs=1e-4)
    assert found.implicit_weighted == pytest.approx(sum(shares.values()), abs=1e-3)
    assert found.search == pytest.approx(sum(d.share for d in found.search_terms), abs=1e-3)
    assert found.search == pytest.approx(small.model.embed(one).dot(small.model.embed(other)), abs=1e-3)


def test_title_words_are_stemmed_and_need_no_model(small):
    found = small.model.compare("Treating the infected kidneys\nOf mice.", "Kidney infections in the rat\nOf mice.")
    assert (found.title_words, found.common_string, found.search) == (["infected", "kidney"], " of mice.", 0)


def test_many_texts_make_a_matrix(small):
    vectors = list(small.model.embed_all([*small.articles[:4], "zebra"]))
    assert vectors.pop() is None
    matrix = to_matrix(vectors)
    assert (matrix @ matrix.T).toarray() == pytest.approx(
        np.array([[a.dot(b) for a in vectors] for b in vectors]), 1e-4
    )
    assert vectors[2] == small.model.embed("\n".join(small.articles[2]))


def test_text_that_gets_no_vector_says_why(small):
    with pytest.raises(NoKnownTerms):
        small.model.embed("of the zebra")
    for ask, words in [(("cell " * 30_000,), "at most"), (("cell", "dense"), "search"), (("cell", "pvtopic"), "train")]:
        with pytest.raises(GlassvecError, match=words):
            small.model.embed(*ask)

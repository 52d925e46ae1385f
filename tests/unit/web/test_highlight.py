"""The words behind a dimension, and where they stand in the text as it was written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.query.articles import NoArticles
from glassvec.query.examples import examples
from glassvec.query.highlight import highlights
from glassvec.query.texts import Article
from glassvec.text.places import places_of
from glassvec.text.tokens import prepared, split


def written(text):
    return [span and text[slice(*span)] for span in places_of(split(prepared(text)), text)]


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("IL‑2-related Crohn’s", ["IL‑2", "related", "Crohn"]),
        ("🧬ﬁbrosis/𝛽-cells", ["🧬", "ﬁbrosis", "/", "𝛽", "cells"]),
        ("Sjo\u0308gren co\u00adoperation™", ["Sjo\u0308gren", "co\u00adoperation"]),
        ("VITAMIN A IN THE LIVER", ["VITAMIN", "A", "IN", "THE", "LIVER"]),
        ("Ended. (ABSTRACT TRUNCATED AT 250 WORDS)", ["Ended", "."]),
    ],
)
def test_tokens_are_found_as_they_were_written(text, pieces):
    assert written(text) == pieces


def test_a_section_label_is_not_taken_for_the_same_word_beside_it():
    text = "Patients: Patients had results. Results: None"
    assert [start for start, _ in places_of(split(prepared(text)), text)] == [10, 19, 23, 30, 41]


PIECES = [*" -.:(/'2aIS", "ﬁ", "𝛽", "e\u0301", "\u00ad", "’s ", "½", "🙂", "\n", "cell", "METHODS: ", "type", "\u00a0"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_places_are_in_order_and_hold_their_tokens(text):
    tokens = split(prepared(text))
    spans = places_of(tokens, text)
    assert len(spans) == len(tokens)
    starts = [span[0] for span in spans if span]
    assert starts == sorted(starts)
    for token, span in zip(tokens, spans, strict=True):
        assert span is None or token.lower() in "-".join(split(text[slice(*span)])).lower()


@pytest.mark.parametrize("row", [3, 4, -1])
def test_implicit_shares_are_the_terms_own_weights(built, row):
    article = Article(built.records[row].title, built.records[row].abstract)
    found, vector = highlights(built.model, article, "implicit"), built.model.embed(article, "implicit")
    assert list(found.dimensions) == vector.terms
    terms = built.model.terms()
    ids, own = terms.vocabulary.ids, {}
    for word in found.words:
        if word.term in ids:
            own[word.term] = dict(zip(*(column.tolist() for column in terms.vector([ids[word.term]])), strict=True))
    assert any(" " in term for term in own)
    for dimension, weight in vector.to_dict().items():
        expected = {term: weights[ids[dimension]] for term, weights in own.items() if ids[dimension] in weights}
        given = {found.words[word].term: share * weight for word, share in found.dimensions[dimension]}
        assert given == pytest.approx(expected, abs=0.01)


def test_a_word_is_the_main_source_of_its_own_search_dimension(built):
    word, other = (built.records[row].title.split()[0] for row in (0, 7))
    found = highlights(built.model, Article(f"🧬 {word}", f"RESULTS: {other} and {word.lower()}."), "search")
    source = found.words[found.dimensions[word.lower()][0].word]
    assert [found.title[slice(*span)] for span in source.title] == [word]
    assert [found.abstract[slice(*span)] for span in source.abstract] == [word.lower()]
    assert sum(share for _, share in found.dimensions[word.lower()]) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("kind", ["implicit", "search"])
@pytest.mark.parametrize("text", ["", "?!", "qqq of zzz"])
def test_a_text_with_no_known_word_has_no_dimensions(built, text, kind):
    assert highlights(built.model, text, kind).dimensions == {}


def test_examples_share_dimensions_with_articles_or_without(built):
    one, other = map(built.articles.record, examples(built.model, built.articles).pairs[0])
    assert one != other
    assert built.model.compare(Article(one.title, one.abstract), Article(other.title, other.abstract)).implicit_terms
    assert built.model.compare(*examples(built.model, NoArticles()).pairs[0]).implicit_terms

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glassvec.model.differences import Differences
from glassvec.model.vocabulary import Vocabulary
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import tokenize
from glassvec.text.words import default_stopwords

WORDS = ["type", "diabetes", "act", "AIDS"]
OPTIONAL = ["aid", "NO", "ACT", "type 2", "2 diabetes", "type 2 diabetes", "AIDS act", "act act"]
TEXT = st.lists(st.sampled_from([*WORDS, *OPTIONAL, "acts", "no", "2", ","]), max_size=6).map(" ".join)
CHOICE = st.sets(st.sampled_from(OPTIONAL))


def vocabulary(chosen):
    return Vocabulary(WORDS + [term if term in chosen else "" for term in OPTIONAL])


def concerned(articles, old, new):
    texts = tokenize(articles)
    return Differences(old.ids.keys() ^ new.ids.keys()).concern(texts, meanings_of(texts, default_stopwords())).tolist()


@given(st.lists(st.tuples(TEXT, TEXT), max_size=6), CHOICE, CHOICE)
def test_an_article_that_is_passed_over_has_the_same_terms(articles, before, after):
    old, new, texts = vocabulary(before), vocabulary(after), tokenize(articles)
    passed_over = ~np.array(concerned(articles, old, new), bool)
    was, now = (one.match(texts, meanings_of(texts, default_stopwords()), passed_over) for one in (old, new))
    assert all(map(np.array_equal, was, now))


def test_the_words_of_a_phrase_or_an_abbreviation_alone_concern_no_article():
    titles = ["type 2", "2 type", "type, 2", "an ACT", "an act"]
    found = concerned([(title, "") for title in titles], vocabulary([]), vocabulary(["type 2", "ACT"]))
    assert found == [True, False, False, True, False]

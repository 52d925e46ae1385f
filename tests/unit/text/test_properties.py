import time
from itertools import compress, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.model.census import take_census
from glassvec.records.record import Record
from glassvec.segments import ELIGIBLE, NO_ABSTRACT, TOO_SHORT, Segment
from glassvec.text import lexicon
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import _remembered, tokenize
from glassvec.text.tokens import prepared, split
from glassvec.text.words import WORD, default_stopwords, meaning

AWKWARD = [
    *"aAsS15.,-' _:<\n\x00\x1c\x7f²１．–’´µİßΣé™\u00ad\u0301\u0338\u00a0\u2028\ud800",
    "old",
    "AIM",
    "type",
]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.sampled_from("1.,-") | st.characters(), max_size=25).map("".join)
ARTICLES = st.lists(st.tuples(TEXT, TEXT), max_size=5)


def listed(texts):
    tokens = [texts.forms[token].decode() for token in texts.tokens]
    return [tokens[start:end] for start, end in pairwise(texts.spans)]


def rows_of(segment):
    tokens = listed(segment.texts)
    columns = segment.rows, segment.pmids, segment.offsets, segment.years, segment.retracted
    return list(zip(tokens[::2], tokens[1::2], *columns, segment.eligibility, strict=True))


def segment_of(articles, first=0):
    records = [Record(n + 1, *both, 1990 + n, n % 2 == 0) for n, both in enumerate(articles, first)]
    return Segment.from_records(records, [2**40 + record.pmid for record in records], first)


@settings(max_examples=300)
@given(ARTICLES)
def test_the_compiled_cutter_changes_nothing(articles):
    assert listed(tokenize(articles)) == [split(prepared(text)) for both in articles for text in both]


def test_the_compiled_cutter_changes_nothing_around_any_separator():
    texts = [f"{a}{mark}{b}" for a in AWKWARD for mark in ("", ".", ",", "-", "'", "\u00ad.") for b in AWKWARD]
    assert listed(tokenize((text, "") for text in texts))[::2] == [split(prepared(text)) for text in texts]


PIECES = [
    "il",
    "IL",
    "no",
    "NO",
    "aid",
    "s",
    "S",
    "es",
    "H",
    "kg",
    "1",
    "25",
    "-",
    "-",
    ",",
    "anti",
    "type",
    "ii",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "'s", "β", "İ", "old", "one", "Mg"]), max_size=6).map("".join))
def test_typing_a_word_gives_that_word(text):
    def words(text):
        meanings = [meaning(token, default_stopwords()) for token in split(prepared(text))]
        return [word for flags, word, _ in meanings if flags & WORD]

    assert [words(word) for word in words(text)] == [[word] for word in words(text)]


def test_the_compiled_cutter_changes_nothing_around_hyphens():
    pieces = ["", "a", "5", "5's", "5’S", "2-year", "OLD", "o\u00adld", "old's", "e\u0301", "type", "anti", "ht"]
    texts = ["-".join(three) for three in product(pieces, repeat=3)]
    assert listed(tokenize((text, "") for text in texts))[::2] == [split(prepared(text)) for text in texts]


@given(st.lists(st.lists(st.sampled_from([*PIECES, "The", "the", "i", "Z", "é", "x" * 29]), max_size=3).map("".join)))
def test_the_lexicon_gives_each_form_its_meaning(tokens):
    texts, stopwords = tokenize((token, "") for token in tokens), frozenset({"the", "aid"})
    found = meanings_of(texts, stopwords)
    spelled = (found.lexicon.spell(codes).decoded() for codes in (found.codes, found.spellings))
    assert list(zip(found.flags, *spelled, strict=True)) == [meaning(f, stopwords) for f in texts.distinct.decoded()]


@given(ARTICLES)
def test_a_segment_survives_storage(articles):
    segment = segment_of(articles)
    assert rows_of(Segment.from_bytes(segment.to_bytes())) == rows_of(segment)


@given(ARTICLES, st.lists(st.booleans(), min_size=5, max_size=5))
def test_selecting_keeps_the_wanted_rows_and_only_their_forms(articles, wanted):
    segment = segment_of(articles)
    selected = segment.select(np.array(wanted[: len(articles)], bool))
    assert rows_of(selected) == list(compress(rows_of(segment), wanted))
    assert len(selected.texts.forms) == len(set(selected.texts.tokens))


@given(ARTICLES, ARTICLES)
def test_concatenating_equals_tokenizing_together(some, more):
    joined = Segment.concatenate([segment_of(some), segment_of(more, len(some))])
    assert rows_of(joined) == rows_of(segment_of(some + more))


def test_long_tokens_do_not_pile_up_in_a_process(monkeypatch):
    monkeypatch.setattr(lexicon, "_MOST_BYTES", 2500)
    before = _remembered.cache_info()
    found = [meanings_of(tokenize([("", letter * 500)]), frozenset({"own"})).lexicon for letter in "éèêë"]
    assert found[0] is found[2] is not found[3]
    assert _remembered.cache_info() == before


def test_eligibility_counts_stop_words_but_not_punctuation():
    articles = [("the " * 24, "end"), ("the, " * 23, "end."), ("the " * 30, ""), ("the " * 30, "...")]
    assert segment_of(articles).eligibility.tolist() == [ELIGIBLE, TOO_SHORT, NO_ABSTRACT, NO_ABSTRACT]


@pytest.mark.parametrize(
    "unit",
    ["a", "1-", "1.", "a'", "-", " ", "AIM:", "A ", "AB (AB) ", "(ABSTRACT ", "type ", "é", "\u0301\u0316"],
    ids=ascii,
)
def test_pathological_text_takes_linear_time(unit):
    def seconds(text):
        start = time.thread_time()
        texts = tokenize([("", text)])
        take_census(texts, meanings_of(texts, default_stopwords()), np.ones(1, np.int8), definitions=True)
        return time.thread_time() - start

    seconds(unit)  # Compiles the kernels.
    # Linear work takes a tenth of a second, and quadratic work most of a minute or more.
    assert seconds(unit * (200_000 // len(unit)) + "x:") < 3

"""The survey and the scan, against plain counting."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.records.record import Record
from glassvec.refresh import synonyms_scan
from glassvec.refresh.synonyms_scan import gather_evidence, take_survey
from glassvec.synonyms import scan
from glassvec.synonyms.candidates import Candidates
from glassvec.synonyms.measures import count_measures
from glassvec.synonyms.scan import MEETINGS, SAMPLE
from glassvec.synonyms.tally import GLOSS
from glassvec.text.strings import Strings
from tests.support.synonyms import articles, prepared, titled

seeded = settings(derandomize=True, deadline=None, max_examples=30)
TERMS = sorted(["renal", "failure", "renal failure", "failure of renal", "renal renal", "ards", "type 2"])
words = st.lists(st.sampled_from(["renal", "Renal", "failure", "of", "ARDS", "type", "2", "."]), max_size=7)
texts = st.lists(st.tuples(words.map(" ".join), words.map(" ".join)), max_size=10)


def evidence_about(pairs, sources, estimate=1):
    job, run, _, basic = prepared(sources, min_articles=1)
    terms, sides = np.unique(pairs, return_inverse=True)
    candidates = Candidates(Strings.of(terms), np.full(len(terms), estimate), *sides.T.astype(np.int32, order="C"))
    return gather_evidence(job, run, [candidates], basic)[0]


def counted(strings, counts):
    return dict(zip(strings.decoded(), counts.tolist(), strict=True))


def with_a_deleted_one(texts):
    gone = [Record(99, "renal failure of renal ARDS"), Record(99, deleted=True)]
    return [gone[:1], [Record(pmid, *text) for pmid, text in enumerate(texts, 1)], gone[1:]]


@seeded
@given(texts)
def test_words_and_phrases_are_counted_in_any_case_and_never_across_the_end_of_a_title(texts):
    pairs = list(combinations(TERMS, 2))
    evidence = evidence_about(pairs, with_a_deleted_one(texts))
    held = [{term: len(re.findall(f"(?={term})", "|".join(text).lower())) for term in TERMS} for text in texts]
    assert evidence.candidates.articles.tolist() == [sum(uses[term] > 0 for uses in held) for term in TERMS]
    assert evidence.sampled.tolist() == evidence.candidates.articles.tolist()
    assert evidence.repeated.tolist() == [sum(uses[term] > 1 for uses in held) for term in TERMS]
    assert evidence.together.tolist() == [sum(uses[a] * uses[b] > 0 for uses in held) for a, b in pairs]


@seeded
@given(texts)
def test_the_survey_finds_every_two_words_in_a_row(texts):
    survey = take_survey(*prepared(with_a_deleted_one(texts), min_articles=1))
    expected = Counter()
    for text in texts:
        parts = ([*part.lower().split(), "."] for part in text)
        # An article counts once for two words inside a phrase, and once for the same two at the end of one.
        held = {(a, b, c in survey.words) for part in parts for a, b, c in zip(part, part[1:], part[2:], strict=False)}
        expected.update(f"{a} {b}" for a, b, _ in held if {a, b} <= set(survey.words))
    assert counted(*survey.bigrams) == expected


def meeting(text, pair):
    """The ways in which two terms meet, from each use and the other term's last use before it."""
    tokens = f". {text[0]} . {text[1]} .".lower().split()
    terms = [term.split() for term in pair]
    uses = sorted((at, at + len(t), t) for t in terms for at in range(len(tokens)) if tokens[at : at + len(t)] == t)
    ways = set()
    for index, (start, end, term) in enumerate(uses):
        for earlier, reach, _ in [use for use in uses[:index] if use[2] != term][-1:]:
            between = " ".join(tokens[reach:start]).removeprefix(", ") if start - reach < 3 else ""
            near = {
                "in one sentence": True,
                "adjacent": reach == start,
                "listed": between in (",", "and"),
                "alternatives": between == "or",
                "glossed": between == "(" and tokens[end] == ")",
            }
            ways |= {"together", *(way for way in near if near[way] and "." not in tokens[earlier:start])}
    return ways


phrases = st.lists(
    st.sampled_from(["renal", "renal failure", "(ARDS)", *["failure", "ARDS", ",", "and", "or", "."]]), max_size=9
)
spaced = phrases.map(lambda some: " ".join(some).replace("(ARDS)", "( ARDS )"))


@seeded
@given(st.lists(st.tuples(spaced, spaced), max_size=8))
def test_meetings_are_those_that_a_plain_reading_finds(texts):
    pairs = list(combinations(TERMS, 2))
    expected = [[sum(way in meeting(text, pair) for text in texts) for way in MEETINGS] for pair in pairs]
    assert evidence_about(pairs, with_a_deleted_one(texts)).meetings.tolist() == expected


def test_batches_of_any_size_add_up_to_the_same(monkeypatch):
    def sums():
        records, pairs = articles(240), [("kidney failure", "renal failure"), ("studies", "study")]
        evidence = evidence_about(pairs, [records[:7], records[7:100], records[100:]])
        return evidence.uses, evidence.meetings, evidence.contexts, evidence.neighbours

    at_once = sums()
    monkeypatch.setattr(scan, "_BATCH_ARTICLES", 1)
    np.testing.assert_equal(sums(), at_once)


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        ("Taxol was given. So was paclitaxel.", ""),
        ("Taxol is paclitaxel.", "in one sentence"),
        ("Taxol paclitaxel", "in one sentence, adjacent"),
        ("Taxol, and paclitaxel", "in one sentence, listed"),
        ("Taxol works. Paclitaxel or Taxol. Paclitaxel works.", "in one sentence, alternatives"),
        ("Paclitaxel (Taxol)", "in one sentence, glossed"),
        ("Paclitaxel (Taxol", "in one sentence"),
    ],
)
def test_how_two_terms_meet(text, ways):
    (counts,) = evidence_about([("paclitaxel", "taxol")], [titled(text)]).meetings
    assert {way for way, count in zip(MEETINGS, counts, strict=True) if count} == {"together", *ways.split(", ")} - {""}


def test_the_survey_notes_glosses_and_whole_definitions():
    titles = ["Paclitaxel (Taxol) in Quality of Life (QOL) trials", "Long, odd test (LOT) of renal (kidney cells)"]
    survey = take_survey(*prepared([titled(*titles * 2)], min_articles=1))
    glosses = {
        (survey.words[a], survey.words[b], n) for a, b, n in zip(*survey.neighbours(GLOSS, least=1), strict=True)
    }
    assert glosses == {("paclitaxel", "taxol", 2), ("life", "qol", 2), ("test", "lot", 2)}
    assert counted(survey.tally.definitions, survey.tally.times) == {"qol quality of life": 2}


def test_a_large_corpus_is_surveyed_through_a_sample(monkeypatch):
    monkeypatch.setattr(synonyms_scan, "SURVEYED", 500)
    survey = take_survey(*prepared([titled(*["renal failure"] * 2000)]))
    assert counted(*survey.bigrams)["renal failure"] == pytest.approx(500, rel=0.15)
    assert survey.estimates(Strings.of(["renal failure"]))[0] == pytest.approx(2000, rel=0.15)


def test_a_common_term_takes_its_context_from_a_sample():
    evidence = evidence_about([("studies", "study")], [articles()], estimate=900)
    assert evidence.candidates.articles.tolist() == pytest.approx([900, 900], rel=0.05)
    assert evidence.sampled.tolist() == pytest.approx([SAMPLE, SAMPLE], rel=0.2)


def test_counts_of_common_words_measure_the_same_in_a_larger_corpus():
    small = evidence_about([("tumor", "tumors")], [articles(4800)])
    large = replace(
        small,
        candidates=replace(small.candidates, articles=small.candidates.articles * 100),
        articles=small.articles * 100,
        uses=small.uses * 100,
        meetings=small.meetings * 100,
    )
    before, after = ({name: row[0] for name, row in count_measures(e).items()} for e in (small, large))
    assert after == pytest.approx(before)

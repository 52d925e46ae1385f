"""From articles to evidence, and from evidence to pairs."""

import random
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.batch import Corpus
from glassvec.model.census import choose_words
from glassvec.model.settings import ModelSettings
from glassvec.records.record import NO_PMID, Record
from glassvec.refresh.ids import Registry
from glassvec.refresh.matrix import update_matrix
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.synonyms import find_synonyms, gather_evidence
from glassvec.refresh.terms import update_census
from glassvec.synonyms import same_stem
from glassvec.synonyms.evidence import SAMPLE
from glassvec.synonyms.measures import count_measures
from glassvec.synonyms.scorer import CUT, shipped_scorer


def prepared(sources, known=None, **options):
    """The arguments of `find_synonyms`. `known` gives ids to terms in advance."""
    job = Corpus(sources).job(ModelSettings(**options))
    run = thread_runner(job)
    census = update_census(job, run)
    vocabulary = Registry(known).vocabulary(choose_words(census, job.settings.thresholds(job.plan.articles)))
    return job, run, census, update_matrix(job, run, "basic", vocabulary)


def evidence_of(sources, known=None, **options):
    job, run, census, basic = prepared(sources, known, **options)
    return gather_evidence(job, run, same_stem.candidates(census, job.settings.min_articles), basic)


def articles(size=1200):
    """Twelve subjects, each with a verb. `tumor` and `tumors` share one; `organ` and `organic` have one each.

    `graft` and `grafts` share one too, but never an article. `study` and `studies` are everywhere.
    """
    rng, records = random.Random(0), []
    for pmid in range(1, size + 1):
        subject = pmid % 12
        words = [f"w{subject}x{rng.randrange(25)}" for _ in range(12)] + rng.choices(["study", "studies"], k=2)
        words += [f"verb{'abcdefghijkl'[subject]}k{ending}" for ending in rng.sample(["", "s", "ed", "ing"], 2)]
        special = [rng.choices(["tumor", "tumors"], k=2), ["organ"] * 2, ["organic"] * 2]
        special.append([rng.choice(["graft", "grafts"])])
        records.append(Record(pmid, "", " ".join(words + (special[subject] if subject < 4 else []))))
    return records


def test_words_of_one_subject_pair_and_words_of_two_do_not():
    pairs = find_synonyms(*prepared([articles()]))
    found = {pair[:2] for pair in pairs}
    assert ("tumor", "tumors") in found and ("organ", "organic") not in found
    assert pairs == sorted(pairs)
    assert all(pair.kind == "same-stem" and CUT <= pair.probability < 1 for pair in pairs)


def test_only_the_paper_preset_gates_on_the_hypergeometric_test(monkeypatch):
    monkeypatch.setattr(same_stem, "CUT", 0)
    evidence = evidence_of([articles()])
    default, paper = ({pair.term1 for pair in same_stem.synonyms(evidence, p)} for p in ("default", "paper"))
    assert default - paper == {"graft", "organ", "studies"} and "tumor" in paper


def test_candidates_need_five_characters_and_five_articles():
    texts = ["cell cells Tumors"] * 5 + ["tumor graft"] * 5 + ["grafts grafts"] * 4
    census = prepared([[Record(pmid, text) for pmid, text in enumerate(texts, 1)]])[2]
    assert same_stem.candidates(census, 5).pairs() == [("tumor", "tumors")]
    assert same_stem.candidates(census, 4).pairs() == [("graft", "grafts"), ("tumor", "tumors")]


def test_words_outside_the_vocabulary_get_a_context():
    job = Corpus([articles()]).job(ModelSettings())
    run = thread_runner(job)
    census = update_census(job, run)
    vocabulary = Registry().vocabulary([word for word in census.strings if word.startswith("w")])
    pairs = find_synonyms(job, run, census, update_matrix(job, run, "basic", vocabulary))
    assert {pair.term1 for pair in pairs} & {"tumor", "organ"} == {"tumor"}


WORDS = ["relate", "related", "relates", "Relating", "tumor", "Tumors", "tumors", "cell", "the", "other"]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8), max_size=12))
def test_evidence_agrees_with_plain_counting(texts):
    records = [Record(n, " ".join(words[:2]), " ".join(words[2:])) for n, words in enumerate(texts, 1)]
    gone = [Record(99, "relate related tumor tumors"), Record(99, deleted=True)]
    evidence = evidence_of([gone[:1], records, gone[1:]], min_articles=1)
    held = [Counter(word.lower() for word in words) for words in texts]
    words, pairs = evidence.candidates.words, evidence.candidates.pairs()
    assert pairs == [(a, b) for a, b in combinations(sorted(set().union(*held)), 2) if a[:4] == b[:4]]
    assert evidence.together.tolist() == [sum(a in uses and b in uses for uses in held) for a, b in pairs]
    assert evidence.repeated.tolist() == [sum(uses[word] > 1 for uses in held) for word in words]
    assert evidence.sampled.tolist() == [sum(word in uses for uses in held) for word in words]


@pytest.mark.parametrize("with_pmids", [True, False])
def test_measures_do_not_depend_on_order_partitions_or_ids(with_pmids):
    records = [record if with_pmids else replace(record, pmid=NO_PMID) for record in articles()]
    one = evidence_of([records])
    random.Random(1).shuffle(records)
    ids = {"unused": 0, "tumor": 900, "w3x3": 1, "study": 77}
    other = evidence_of([records[:7], records[7:500], records[500:]], ids)
    np.testing.assert_equal(other.contexts, one.contexts)
    np.testing.assert_equal(same_stem.describe(other), same_stem.describe(one))
    study = one.candidates.words.index("study")
    assert one.candidates.articles[study] > 3 * SAMPLE
    assert one.sampled[study] == pytest.approx(SAMPLE, rel=0.2)


def test_counts_of_common_words_measure_the_same_in_a_larger_corpus():
    small = evidence_of([articles(4800)])
    large = replace(
        small,
        candidates=replace(small.candidates, articles=small.candidates.articles * 100),
        articles=small.articles * 100,
        repeated=small.repeated * 100,
        together=small.together * 100,
    )
    pair = small.candidates.pairs().index(("tumor", "tumors"))
    before, after = ({name: row[pair] for name, row in count_measures(e).items()} for e in (small, large))
    assert after == pytest.approx(before)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("titles", [[], [""], ["tumor tumors"] * 4])
def test_a_corpus_with_no_candidate_gives_no_pair(titles, preset):
    records = [Record(pmid, title) for pmid, title in enumerate(titles, 1)]
    assert find_synonyms(*prepared([records], preset=preset)) == []


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_smallest_corpus_gives_every_measure_that_the_scorer_weighs(preset):
    evidence = evidence_of([[Record(1, "tumor tumors")]], min_articles=1, preset=preset)
    measures = same_stem.describe(evidence)
    assert list(measures) == list(shipped_scorer(same_stem.KIND).weights)
    assert np.isfinite(list(measures.values())).all()

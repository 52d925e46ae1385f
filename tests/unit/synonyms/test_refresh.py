"""From articles to published pairs and their evidence."""

import random
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np
import orjson
import pytest

from glassvec.batch import Corpus, build
from glassvec.errors import GlassvecError
from glassvec.model import folder
from glassvec.model.settings import ModelSettings
from glassvec.model.stored import DOSSIER
from glassvec.records.record import NO_PMID, Record
from glassvec.refresh import synonyms_scan
from glassvec.refresh.ids import Registry
from glassvec.refresh.matrix import update_matrix
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.synonyms import describe_candidates, find_synonyms, score_pairs
from glassvec.refresh.terms import update_census
from glassvec.segments import Segment
from glassvec.synonyms.dossier import look_up
from glassvec.synonyms.kinds import KINDS
from glassvec.synonyms.sampling import LOTS, lots_of
from glassvec.synonyms.scorer import CLASS, CUT, shipped_scorer
from tests.support.synonyms import articles, prepared, titled


@cache
def refreshed(**options):
    """The pairs by their terms, and the dossier."""
    arguments = prepared([articles()], **options)
    pairs = find_synonyms(*arguments)
    assert pairs == sorted(pairs) and len({pair[:2] for pair in pairs}) == len(pairs)
    return {pair[:2]: pair for pair in pairs}, arguments[0].kept(DOSSIER)


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("tumor", "tumors", "same-stem"),
        ("studies", "study", "same-stem"),
        ("nuclei", "nucleus", "inflection"),
        ("haemorrhage", "hemorrhage", "spelling"),
        ("non invasive", "noninvasive", "compound"),
        ("magnetic resonance imaging", "mri", "abbreviation"),
        ("hypoxia", "hypoxic", "same-root"),
        ("kidney failure", "renal failure", "multi-word"),
    ],
)
def test_each_kind_is_published(one, other, kind):
    pair = refreshed()[0][one, other]
    assert pair.kind == kind and CUT <= pair.probability < 1


def test_what_would_pollute_a_search_is_not_published():
    terms = {term for pair in refreshed()[0] for term in pair}
    assert not terms & {"organic", "all", "ALL", "pet"}
    assert not any("hyper" in one and "hypo" in other for one, other in refreshed()[0])


def test_the_kinds_setting_chooses_among_the_pairs():
    chosen = frozenset({"spelling", "abbreviation"})
    assert refreshed(synonym_kinds=chosen)[0] == {k: pair for k, pair in refreshed()[0].items() if pair.kind in chosen}
    with pytest.raises(GlassvecError, match="'speling' is no kind"):
        refreshed(synonym_kinds=frozenset({"speling"}))


def test_the_paper_preset_keeps_to_one_stem_and_gates_on_the_hypergeometric_test():
    default, paper = refreshed()[0], refreshed(preset="paper")[0]
    assert {pair.kind for pair in paper.values()} == {"same-stem"}
    assert ("tumor", "tumors") in paper and ("graft", "grafts") in default.keys() - paper.keys()


def test_labels_have_the_last_word():
    labels = frozenset({"Tumors\ttumor\t0", "organ\torganic\t1", "heart attack\tMI\t1"})
    pairs, _ = refreshed(labels=labels, synonym_kinds=frozenset({"same-stem"}))
    assert ("tumor", "tumors") not in pairs
    assert pairs["organ", "organic"][2:] == (1, "same-stem") and pairs["heart attack", "mi"][2:] == (1, "labelled")


def test_labels_that_go_both_ways_recalibrate_their_kind_and_a_block_list_does_not():
    def probability(labels, *pair):
        return look_up(refreshed(labels=frozenset(labels))[1], *pair)[0]["probability"]

    noes = [f"verb{letter}k\tverb{letter}ks\t0" for letter in "abcdefghijkl"]
    both, plural, other_kind = [*noes, "tumor\ttumors\t1"], ("graft", "grafts"), ("nuclei", "nucleus")
    assert probability(both, *plural) < probability(noes, *plural) == probability([], *plural)
    assert probability(both, *other_kind) == probability([], *other_kind)


def test_the_evidence_for_any_candidate_can_be_looked_up():
    pairs, dossier = refreshed()
    texts = [record.abstract for record in articles()]
    (entry,) = look_up(dossier, "Renal failure", "kidney-failure")
    assert entry["terms"]["articles"] == [sum(f"{word} failure" in t for t in texts) for word in ("kidney", "renal")]
    assert entry["articles"]["together"] == 0 and entry["measures"]["cosine"] > 0.9
    assert orjson.loads(orjson.dumps(entry)) == entry
    assert look_up(dossier, "organic")[0]["probability"] < CUT
    assert look_up(dossier, "tumor", "graft") == look_up(dossier, "unheard") == look_up({}, "tumor") == []
    assert all(look_up(dossier, *terms)[0]["kind"] == pair.kind for terms, pair in pairs.items())


def test_a_model_folder_keeps_the_evidence(tmp_path):
    job = Corpus([articles(240)]).job(ModelSettings())
    outcome, target = build(job), tmp_path / "model"
    for _ in range(2):
        folder.save(target, outcome.stored(job))
    assert look_up(folder.load(target).dossier, "tumor") == look_up(job.kept(DOSSIER), "tumor") != []
    (target / "parts.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(GlassvecError, match="Build it again"):
        folder.load(target)


def test_a_bounded_kind_sees_the_surveyed_articles_alone_and_the_others_see_all(monkeypatch):
    def counts(records):
        described = describe_candidates(*prepared([records]))
        return {d.kind: (d.pairs, d.evidence.uses, d.evidence.meetings) for d in described}

    records = articles()
    lots = lots_of(Segment.from_records(records, range(len(records)), 0))
    whole, half = counts(records), counts([r for r, lot in zip(records, lots, strict=True) if lot < LOTS // 2])
    monkeypatch.setattr(synonyms_scan, "SURVEYED", len(records) // 2)
    bounded = counts(records)
    for kind in ("inflection", "compound", "abbreviation", "multi-word"):
        np.testing.assert_equal(bounded[kind], half[kind])
    for kind in ("same-stem", "spelling", "same-root"):
        np.testing.assert_equal(bounded[kind], whole[kind])


def test_past_the_scans_bound_the_other_kinds_see_a_sample_too_and_the_floor_rises(monkeypatch):
    records = articles() + [Record(2000 + n, "A splint, or splints") for n in range(6)]
    lots = lots_of(Segment.from_records(records, range(len(records)), 0))
    whole = {d.kind: d for d in describe_candidates(*prepared([records]))}
    half = {d.kind: d for d in describe_candidates(*prepared([list(compress(records, lots < LOTS // 2))]))}
    monkeypatch.setattr(synonyms_scan, "SURVEYED", len(records) // 4)
    monkeypatch.setattr(synonyms_scan, "SCANNED", len(records) // 2)
    bounded = {d.kind: d for d in describe_candidates(*prepared([records]))}
    for kind in ("same-stem", "spelling", "same-root"):
        one, other = (vars(d[kind].evidence) | {"candidates": d[kind].pairs} for d in (bounded, half))
        np.testing.assert_equal(*([sums[name] for name in ("candidates", "uses", "meetings")] for sums in (one, other)))
        assert one["articles"] == len(records) // 2
    assert ("splint", "splints") in whole["same-stem"].pairs
    assert "splint" not in synonyms_scan.take_survey(*prepared([records])).words


def test_past_the_bound_the_scores_of_phrases_are_lowered_and_those_of_words_with_one_stem_are_not(monkeypatch):
    monkeypatch.setattr(synonyms_scan, "SURVEYED", 600)
    lowered = {
        found.kind: (shipped_scorer(found.kind).scores(found.measures) - found.scores()).mean()
        for found in describe_candidates(*prepared([articles()]))
    }
    assert lowered["same-stem"] == 0 and lowered["multi-word"] == pytest.approx(0.083, abs=0.001)


@pytest.mark.parametrize(("with_pmids", "surveyed"), [(True, 1200), (False, 1200), (True, 600), (False, 600)])
def test_nothing_depends_on_order_partitions_or_ids(with_pmids, surveyed, monkeypatch):
    monkeypatch.setattr(synonyms_scan, "SURVEYED", surveyed)
    records = [record if with_pmids else replace(record, pmid=NO_PMID) for record in articles()]
    one = list(describe_candidates(*prepared([records])))
    random.Random(1).shuffle(records)
    ids = {"unused": 0, "tumor": 900, "w3x3": 1, "study": 77}
    other = describe_candidates(*prepared([records[:7], records[7:500], records[500:]], ids))
    np.testing.assert_equal([(d.pairs, d.measures) for d in other], [(d.pairs, d.measures) for d in one])
    assert [found.kind for found in one] == list(KINDS)


def test_words_outside_the_vocabulary_get_a_context():
    job = Corpus([articles()]).job(ModelSettings())
    run = thread_runner(job)
    census = update_census(job, run)
    vocabulary = Registry().vocabulary([word for word in census.strings if word.startswith("w")])
    find_synonyms(job, run, census, update_matrix(job, run, "basic", vocabulary))
    alike, apart = (look_up(job.kept(DOSSIER), word)[0]["measures"]["cosine"] for word in ("tumor", "organ"))
    assert alike > 0.9 and apart < 0.3


def test_any_pair_can_be_scored():
    job = Corpus([articles()]).job(ModelSettings())
    pairs = [("tumors", "Tumor"), ("tumor", "organ"), ("renal biopsy", "organic"), ("tumor", "unheard"), ("", "of")]
    alike, *unlike, unknown, empty = score_pairs(job, thread_runner(job), pairs)
    assert alike > max(unlike) and np.isfinite(unlike).all() and np.isnan([unknown, empty]).all()


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("titles", [[], [""], ["tumor tumors"] * 4, ["(the)"] * 9])
def test_a_corpus_with_no_candidate_gives_no_pair(titles, preset):
    assert find_synonyms(*prepared([titled(*titles)], preset=preset)) == []


@pytest.mark.parametrize("surveyed", [1, 20])
@pytest.mark.parametrize(("title", "kind"), [("tumor tumors", "same-stem"), ("mice mouse", "inflection")])
def test_past_the_bound_a_sample_may_have_no_article_or_no_candidate(title, kind, surveyed, monkeypatch):
    monkeypatch.setattr(synonyms_scan, "SURVEYED", surveyed)
    records = titled(*[title] * 40)
    kinds = [found.kind for found in describe_candidates(*prepared([records[:1], records[1:2], records[2:]]))]
    assert kinds == ([] if surveyed == 1 and KINDS[kind].is_bounded else [kind])


def test_more_words_than_a_key_can_number_are_refused(monkeypatch):
    monkeypatch.setattr(synonyms_scan, "MOST_WORDS", 1)
    with pytest.raises(GlassvecError, match="2 words are too many"):
        find_synonyms(*prepared([titled(*["tumor tumors"] * 5)]))


def test_the_smallest_corpus_gives_every_measure_that_the_scorers_weigh():
    titles = ["tumor tumors tumour", "mice mouse", "non toxic nontoxic", "hypoxia hypoxic", "Taxol (paclitaxel)"]
    titles += ["On acute myeloid leukemia (AML)", "On acute myelogenous leukemia (AML)"]
    described = list(describe_candidates(*prepared([titled(*titles * 2)], min_articles=1)))
    assert [found.kind for found in described] == list(KINDS)
    for found in described:
        scorer = shipped_scorer(found.kind)
        assert found.measures.keys() - {CLASS} == (scorer.weights.keys() | scorer.traits.keys()) - {CLASS}
        assert np.isfinite(found.scores()).all()


@pytest.mark.parametrize(("others", "is_candidate"), [([], True), (["An ache"], False)])
def test_a_gloss_that_is_also_an_ordinary_word_is_no_candidate(others, is_candidate):
    titles = ["Acetylcholinesterase (AChE)"] * 5 + others
    described = describe_candidates(*prepared([titled(*titles)]))
    assert any(("acetylcholinesterase", "ache") in found.pairs for found in described) == is_candidate

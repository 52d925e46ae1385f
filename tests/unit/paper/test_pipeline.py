"""The paper's pipeline, on vectors whose cosines are known."""

import random
from dataclasses import replace

import pytest

from glassvec.batch import Corpus, build
from glassvec.errors import GlassvecError
from glassvec.model.settings import ModelSettings
from glassvec.records.record import Record
from glassvec.refresh.paper_synonyms import with_word_vectors
from glassvec.synonyms.pairs import Pair
from glassvec.synonyms.paper import probabilities
from tests.support.vectors import labelled_cosines, write_cosines

PAPER = ModelSettings("paper", basic=True)
NEAR, FAR, APART, UNKNOWN = [(stem, f"{stem}ing") for stem in ("blorf", "drupt", "flarm", "skelp")]
COSINES = {NEAR: 0.85, FAR: 0.35, APART: 0.85}


@pytest.fixture(scope="module")
def corpus():
    """The two words of a pair share their articles, except those of APART."""
    rng, texts = random.Random(0), [" ".join(NEAR), " ".join(FAR), " ".join(UNKNOWN), *APART]
    return Corpus([[Record(n + 1, f"Trial {rng.choice(['one', 'cohort'])}", texts[n % 5]) for n in range(300)]])


def pairs_of(corpus, file, settings=PAPER):
    return build(corpus.job(with_word_vectors(settings, file))).synonyms


def test_a_pair_needs_the_gate_and_a_high_cosine(corpus, tmp_path):
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4) | COSINES)
    assert pairs_of(corpus, file) == [Pair(*NEAR, 0.98, "same-stem")]


def test_the_calibration_follows_the_vectors(corpus, tmp_path):
    lower = write_cosines(tmp_path / "lower", labelled_cosines(0.3, 0.1) | COSINES)
    higher = write_cosines(tmp_path / "higher", labelled_cosines(0.95, 0.9) | COSINES)
    assert [pair[:2] for pair in pairs_of(corpus, lower)] == [NEAR, FAR]
    assert pairs_of(corpus, higher) == []


def test_a_users_same_stem_labels_count_in_the_calibration(tmp_path):
    same, other = ({(f"{name}{n}x", f"{name}{n}x{end}"): 0.8 for n in range(40)} for name, end in ("as", "bk"))
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4, each=40) | same | other | COSINES)
    assert probabilities(file, [NEAR], dict.fromkeys(same, False) | {UNKNOWN: True}) == {NEAR: 0.5}
    assert probabilities(file, [NEAR], dict.fromkeys(other, False) | {UNKNOWN: True}) == {NEAR: 1}
    assert probabilities(file, [NEAR], dict.fromkeys(same, False)) == {NEAR: 1}, "a block list is no sample"


def test_a_users_labels_override_their_pairs(corpus, tmp_path):
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4) | COSINES)
    labels = frozenset({"\t".join([*NEAR, "0"]), "\t".join([*APART, "1"])})
    assert pairs_of(corpus, file, replace(PAPER, labels=labels)) == [Pair(*APART, 1, "same-stem")]


def test_vectors_that_know_too_few_labels_are_refused_at_once(tmp_path):
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4, each=24))
    with pytest.raises(GlassvecError, match="24 labelled synonym pairs and 24 other pairs"):
        with_word_vectors(PAPER, file)


def test_changed_vectors_are_a_changed_setting_and_a_begun_refresh_still_ends(corpus, tmp_path, caplog):
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4))
    before = with_word_vectors(PAPER, file)
    assert ModelSettings.from_json(before.to_json()) == before == with_word_vectors(PAPER, file)
    write_cosines(file, labelled_cosines(0.8, 0.4) | COSINES)
    assert with_word_vectors(PAPER, file) != before
    assert build(corpus.job(before)).synonyms == [Pair(*NEAR, 0.98, "same-stem")]
    assert "has changed" in caplog.text

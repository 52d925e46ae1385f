"""Which pairs are proposed, and as what kind."""

import pytest

from glassvec.refresh.synonyms_scan import take_survey
from glassvec.synonyms import same_stem
from glassvec.synonyms.kinds import propose
from tests.support.synonyms import prepared, titled


def proposed(*titles):
    return propose(take_survey(*prepared([titled(*titles)], min_articles=1)))


KINDS = {
    "same-stem": "autoimmune/autoimmunity",
    "inflection": "mice/mouse, nuclei/nucleus, gene/genes, indices/index, virus/viruses, grow/grown, taxa/taxon",
    "spelling": "tumor/tumour, edema/oedema, ionised/ionized, fiber/fibre, il-2/il2, sjogren/sjögren, tgfbeta/tgfβ",
    "compound": "health care/healthcare, follow up/followup",
    "same-root": "diagnosis/diagnostic, laparoscopic/laparoscopy",
    None: "form/from, il-2/il-4, affect/effect, ileum/ilium, hyperplasia/hypoplasia",
}


@pytest.mark.parametrize(("kind", "pairs"), KINDS.items())
def test_variants_of_a_word(kind, pairs):
    pairs = [tuple(sorted(pair.split("/"))) for pair in pairs.split(", ")]
    kinds = proposed(*(term for pair in pairs for term in pair))
    assert {pair: kinds.get(pair) for pair in pairs} == dict.fromkeys(pairs, kind)


def test_the_papers_candidates_need_five_characters_and_five_articles():
    census = prepared([titled(*["cell cells Tumors"] * 5, *["tumor graft"] * 5, *["grafts grafts"] * 4)])[2]
    assert same_stem.candidates(census, 5).pairs() == [("tumor", "tumors")]
    assert same_stem.candidates(census, 4).pairs() == [("graft", "grafts"), ("tumor", "tumors")]


def test_an_abbreviation_pairs_only_with_a_sense_that_dominates():
    sclerosis, spectrometry = ["On multiple sclerosis (MS)"], ["On mass spectrometry (MS)"]
    assert proposed(*sclerosis * 3, *spectrometry * 3) == {}
    assert proposed(*sclerosis * 4, *spectrometry * 3) == {("ms", "multiple sclerosis"): "abbreviation"}


def test_two_long_forms_of_one_abbreviation_pair():
    kinds = proposed(*["On acute myeloid leukemia (AML)", "On acute myelogenous leukemia (AML)"] * 2)
    assert kinds["acute myelogenous leukemia", "acute myeloid leukemia"] == "multi-word"


def test_a_gloss_suggests_a_pair_unless_the_words_are_opposites():
    kinds = proposed(*["On prisoners (inmates)", "On hypertonic (hypotonic) saline"] * 2)
    assert kinds == {("inmates", "prisoners"): "different-stem"}

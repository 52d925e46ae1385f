"""Which pairs are proposed, and as what kind."""

import pytest

from glassvec.refresh.synonyms import describe_candidates
from glassvec.refresh.synonyms_scan import take_survey
from glassvec.synonyms.kinds import KINDS as EVERY_KIND
from glassvec.synonyms.proposal import propose
from glassvec.synonyms.scorer import CLASS
from tests.support.synonyms import prepared, titled


def proposed(*titles, floor=1):
    proposal = propose(take_survey(*prepared([titled(*titles)], min_articles=floor)))
    return {pair: kind for kind in EVERY_KIND for pair in proposal.candidates.pairs(proposal.are_of([kind]))}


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


@pytest.mark.parametrize(
    ("is_plain", "pairs"),
    [
        (True, "the bacilli/Bacillus, the bulla/of bullae, of spectra/a spectrum, man/men, lumen/lumina, calf/calves"),
        (True, "signaling/signalling, anaesthetised/anesthetized, fiberoptic/fibreoptic, IL-2/IL2, Sjogren/Sjögren"),
        (False, "of influenza/H. influenzae, C. sativa/A. sativum, comma/common, fax/faces, ACE/ACEs, Tailor/Taylor"),
        (False, "liter/litter, filed/filled, talc/talk, miner/minor, shoot/shot, c1-2/c12, format/formate"),
    ],
)
def test_which_candidates_are_synonyms_by_their_form(is_plain, pairs):
    pairs = [pair.split("/") for pair in pairs.split(", ")]
    described = describe_candidates(*prepared([titled(*(text for pair in pairs for text in pair))], min_articles=1))
    classes = {pair: name for d in described for pair, name in zip(d.pairs, d.measures.get(CLASS, ()), strict=False)}
    wanted = [tuple(sorted(text.split()[-1].lower() for text in pair)) for pair in pairs]
    assert {pair: bool(classes[pair]) for pair in wanted} == dict.fromkeys(wanted, is_plain)


def test_the_papers_candidates_need_five_characters_and_five_articles():
    titles = *["cell cells Tumors"] * 5, *["tumor graft"] * 5, *["grafts grafts"] * 4

    def same_stem(floor):
        return {pair for pair, kind in proposed(*titles, floor=floor).items() if kind == "same-stem"}

    assert same_stem(5) == {("tumor", "tumors")}
    assert same_stem(4) == {("graft", "grafts"), ("tumor", "tumors")}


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

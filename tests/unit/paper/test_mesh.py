"""Singular-plural pairs from MeSH."""

import gzip

import pytest

from glassvec.batch import Corpus, build
from glassvec.errors import InputError
from glassvec.model.settings import ModelSettings
from glassvec.records.record import Record
from glassvec.synonyms.mesh import read_mesh
from glassvec.synonyms.pairs import Pair
from tests.support.corpora import make_records

DESCRIPTORS = {
    "Sutures": ["Suture", "Stitches", "Stitch", "Suturing"],
    "Artery": ["Arteries", "Arterial Vessel"],
    "Bronchiolitis": ["Bronchiolitides"],
    "Bronchi": ["Bronchus", "Bronchial"],
    "Ribs": ["Rib"],
    "Heart Valves": ["Heart Valve", "Valves, Heart"],
}
PAIRS = {"suture\tsutures", "arteries\tartery", "bronchiolitides\tbronchiolitis", "bronchi\tbronchus"}


def as_xml(descriptors):
    def record(heading, entries):
        terms = "".join(f"<Term><TermUI>T1</TermUI><String>{term}</String></Term>" for term in [heading, *entries])
        return f"""<DescriptorRecord DescriptorClass="1">
          <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
            <DescriptorName><String>Stitches</String></DescriptorName>
          </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
          <DescriptorName><String>{heading}</String></DescriptorName>
          <ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList>
        </DescriptorRecord>"""

    start = '<?xml version="1.0"?>\n<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">\n<DescriptorRecordSet>'
    return f"{start}{''.join(map(record, descriptors, descriptors.values()))}</DescriptorRecordSet>".encode()


def as_ascii(descriptors):
    lines = []
    for heading, (first, *others) in descriptors.items():
        lines += ["*NEWRECORD", "RECTYPE = D", f"MH = {heading}", f"PRINT ENTRY = {first}|T074|NON|EQV|abcd"]
        lines += [*(f"ENTRY = {entry}" for entry in others), "MH_TH = NLM (1966)", "UI = D1", ""]
    return "\r\n".join(lines).encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", [as_xml, as_ascii])
def test_a_heading_of_one_long_word_pairs_with_its_other_number(tmp_path, form, pack):
    (tmp_path / "mesh").write_bytes(pack(form(DESCRIPTORS)))
    assert read_mesh(tmp_path / "mesh") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no MeSH descriptors"),
        (b"<SupplementalRecordSet/>", "no MeSH descriptors"),
        (as_xml(DESCRIPTORS)[:-30], "line"),
        (gzip.compress(as_xml(DESCRIPTORS))[:-30], "cut short"),
    ],
    ids=["empty", "other records", "cut", "cut gzip"],
)
def test_a_faulty_file_is_named(tmp_path, content, message):
    (tmp_path / "faulty").write_bytes(content)
    with pytest.raises(InputError, match=f"faulty: .*{message}"):
        read_mesh(tmp_path / "faulty")


def test_a_pair_is_kept_where_live_articles_hold_both_words():
    records = [*make_records(200, seed=1), Record(901, "Sutures of arteries", "One suture."), Record(902, "Artery", "")]
    corpus = Corpus([[*records, Record(902, deleted=True)]])
    settings = ModelSettings(basic=True, mesh=frozenset({*PAIRS, "patient\tpatients"}))
    plain, added = (build(corpus.job(chosen)).synonyms for chosen in (ModelSettings(basic=True), settings))
    listed = [Pair("patient", "patients", 0.98, "mesh"), Pair("suture", "sutures", 0.98, "mesh")]
    assert added == sorted([*listed, *(pair for pair in plain if pair.term1 != "patient")])

"""MEDLINE, RIS, PubTator, tables and JSON Lines."""

import csv
import io
import textwrap
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.errors import InputError
from glassvec.records.codec import decode, encode
from glassvec.records.headings import without_headings
from glassvec.records.record import NO_PMID, Record
from tests.support.nlm import FOOT, HEAD, record_xml


def medline(records):
    def field(tag, text):
        lines = textwrap.wrap(text, 30, break_long_words=False, break_on_hyphens=False)
        return f"{tag:4}- " + " \n      ".join(lines) + "\n" if lines else ""

    return "\n".join(
        f"PMID- {r.pmid}\nDP  - {r.year or ''} Mar\n{field('TI', r.title)}{field('AB', r.abstract)}"
        f"OAB - Autre.\nPT  - {'Retracted Publication' if r.retracted else 'Review'}\nSO  - A journal.\n"
        for r in records
    )


def ris(records):
    return "\n".join(
        f"TY  - JOUR\nAB  - {r.abstract}\nAN  - {r.pmid}\nDP  - NLM\nPY  - {r.year or ''}\nN1  - Review\n"
        f"{'Retracted Publication' if r.retracted else 'England'}\nTI  - {r.title}\nER  -\n"
        for r in records
    )


def pubtator(records):
    return "\n".join(f"{r.pmid}|t|{r.title}\n{r.pmid}|a|{r.abstract}\n{r.pmid}\t0\t1\tc|SUB\n" for r in records)


def table(separator):
    def write(records):
        text = io.StringIO()
        rows = [(r.title, r.pmid, r.year, r.retracted, r.abstract) for r in records]
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerows([("Title", "PMID", "Year", "Retracted", "Abstract"), *rows])
        return text.getvalue()

    return write


WRITERS = {
    "xml": lambda records: HEAD + "".join(map(record_xml, records)) + FOOT,
    "json": lambda records: "".join(encode(record).decode() + "\n" for record in records),
    "medline": medline,
    "ris": ris,
    "pubtator": pubtator,
    "csv": table(","),
    "semicolons": table(";"),
    "tsv": table("\t"),
}
WORDS = st.sampled_from(["cells", "β-actin", '"so"', "P<0.05;", "a,b", "x|t|y", "title", "TI - ", "{", "&amp;"])
TEXT = st.lists(WORDS, max_size=12).map(lambda words: " ".join(" ".join(words).split()))
RECORDS = st.lists(
    st.builds(Record, st.integers(1, 10**9), TEXT, TEXT, st.none() | st.integers(1781, 2100), st.booleans()),
    min_size=1,
    max_size=4,
)
TWO = [Record(7, "Sjögren, again", 'It is "dry".', 2019, True), Record(8, "Two")]


@pytest.mark.parametrize("name", WRITERS)
@given(RECORDS, st.sampled_from(["", "\ufeff", "\n\n"]), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_every_format_gives_the_same_records(read, name, records, start, newline, ends_line):
    text = start + WRITERS[name](records)
    if name == "pubtator":
        records = [replace(record, year=None, retracted=False) for record in records]
    assert read((text if ends_line else text.rstrip("\n")).replace("\n", newline)) == records


@pytest.mark.parametrize("name", WRITERS)
@given(st.integers(0, 300), st.integers(0, 300), st.binary(max_size=3))
def test_damage_gives_valid_records_or_one_line_that_names_the_file(read, name, at, lost, added):
    whole = WRITERS[name](TWO).encode()
    try:
        records = read(whole[:at] + added + whole[at + lost :])
    except InputError as error:
        assert "input: " in str(error) and "\n" not in str(error)
    else:
        assert records and records == [decode(encode(record)) for record in records]


@pytest.mark.parametrize(
    ("exported", "text"),
    [
        ("BACKGROUND: One. MAIN OUTCOME MEASURE(S): Two. RESULTS: Three.", "One. Two. Three."),
        ("AIM: Less CVD (HR: 0.8). HIV: none.", "Less CVD (HR: 0.8). HIV: none."),
        ("Trials are listed. PROSPERO: 12.", "Trials are listed. PROSPERO: 12."),
    ],
)
def test_headings(exported, text):
    assert without_headings(exported) == text


@pytest.mark.parametrize(
    "text",
    [
        "PMID- 7\nTI  - T\nAB  - AIM: One.\n      \n      RESULTS: Two. (ABSTRACT TRUNCATED)\n",
        "PMID- 7\nBTI - T\nAB  - One. Two.\n",
        "Provider: Ovid\n\n1.\nTY  - JOUR\nT1  - T\nN2  - AIM: One.\nTwo.\nAN  - 7\nDB  - MEDLINE\nER  - \n",
        "TY  - JOUR\nTI  - T\nAB\xa0 – One. Two.\nDB  - Scopus\nC2  - 7\nER  -",
        "TY  - JOUR\nTI  - T\nAB  - One. Two.\nUR  - https://pubmed.ncbi.nlm.nih.gov/7/\nER  -",
        "TY  - JOUR\nTI  - T\nAB  - One. Two.\nN1  - PMID: 7\nER  -",
        "7|t|T\n7|a|AIM: One. RESULTS: Two.\n7\tCID\tD1\tD2\n",
        'Title,My search\n\n PubMed ID ; TITLE ;Abstract;\n;;;\n7.0; T ;"AIM: One.\nTwo.";\n\n',
        "id,title,abstract,pmid,year\n1,T,One. Two.,PMID:7,NA\nid,title,abstract,pmid,year\n",
    ],
)
def test_files_as_programs_and_people_write_them(read, text):
    assert read(text) == [Record(7, "T", "One. Two.")]


def test_tsv_without_quoting(read):
    assert read('pmid\ttitle\tabstract\n7\t"Nudge" theory\tA\n8\tTwo\n') == [
        Record(7, '"Nudge" theory', "A"),
        Record(8, "Two"),
    ]


def test_a_table_can_delete(read):
    assert read("pmid,title,abstract,deleted\n7,,,TRUE\n") == [Record(7, deleted=True)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("TY  - JOUR\nTI  - T\nAB  - A\nER  -\n", "line 4: this RIS record has no PMID.*glassvec embed"),
        ("TY  - JOUR\nTI  - T\nAB  - A\nAN  - 2001234567\nDB  - Embase\nER  -\n", "RIS record has no PMID"),
        ("title,abstract\nT,A\n", "no column named pmid"),
        ("id,title,abstract\ndoc1,T,A\n", "line 2: the PMID must be"),
        ("doc1|t|T\ndoc1|a|A\n", "line 1: the PMID must be"),
        ('{"title": "T", "abstract": "A"}', "line 1: the record has no PMID"),
    ],
)
def test_text_without_a_pmid(read, text, reason):
    assert read(text, need_pmid=False) == [Record(NO_PMID, "T", "A")]
    with pytest.raises(InputError, match=reason):
        read(text)


def test_the_csv_export_of_pubmed(read):
    text = "\ufeffPMID,Title,Authors,Citation,First Author,Publication Year\n7,T,Lim S.,J. 2022,Lim S,2022\n"
    assert read(text, need_abstracts=False) == [Record(7, "T", "", 2022)]
    with pytest.raises(InputError, match="CSV export has no abstracts; save the search again"):
        read(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (medline(TWO).rpartition("PT  -")[0], "PMID 8 has no `SO` line.*cut short"),
        ("PMID- 7\nOWN - NLM\n", "no title and no abstract"),
        ("PMID- 7\nTI  - One\n\nTI  - Two\n", "line 4: this title belongs to no PMID"),
        ("PMID- 7\nTI  - One\nline\n", "line 3: expected a tag"),
        (ris(TWO).removesuffix("ER  -\n"), "cut short.*record 1, PMID 7"),
        ("TY  - JOUR\nTY  - JOUR\n", "line 2: .*no `ER  -` line"),
        (ris(TWO) + "TI  - T\n", "outside a record"),
        ("7|t|T\n8|t|T\n8|a|A\n", "line 2: '7' has a title but no"),
        ("7|t|T\n8|a|A\n", "line 2: the abstract of '8' does not follow"),
        ("7|t|T\n7|a|A\nmore\n", "line 3: expected"),
        ("pmid,title,abstract\n7,One, two,A\n", "line 2: the row has 4 cells and the header 3"),
        ('pmid,title,abstract\n7,T,"Open\n8,T,A\n', "starts with '7,T,.*cut short or wrongly quoted"),
        ("pmid,title,summary\n7,T,A\n", "no column named abstract"),
        ("pmid,title,abstract,Abstract\n7,T,A,B\n", "two columns are named 'abstract'"),
        ("pmid,title,abstract,year\n7,T,A,19\n", "year must have four digits"),
        ("pmid,title,abstract,deleted\n7,T,A,maybe\n", "deleted must be true or false"),
        ("pmid,title,abstract\n2.15539E+07,T,A\n", "plain digits"),
        ("pmid,title,abstract\n", "no records"),
        ('[{"pmid": 7, "title": "T"}]', "one whole object on each line"),
        ('{"pmid": 7, "title": "T"}\n\n{"pmid": 8, "ti', "line 3: not valid JSON.*record 1, PMID 7"),
    ],
)
def test_refusals(read, text, reason):
    with pytest.raises(InputError, match=reason):
        read(text)

import gzip
import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from glassvec.errors import InputError
from glassvec.records import nlm_xml
from glassvec.records.files import read_records
from glassvec.records.nlm_scan import scan
from glassvec.records.nlm_tree import records_in
from glassvec.records.record import Record
from glassvec.records.samples import demo_files
from tests.support.nlm import FOOT, HEAD, record_xml

MATH = """<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:semantics>
  <mml:msub>
    <mml:mi>CO</mml:mi>
    <mml:mn>2</mml:mn>
  </mml:msub><mml:annotation>\\mathrm{CO}_2</mml:annotation></mml:semantics></mml:math>"""


def citation(title="T", abstract="", date="<Year>2001</Year>", types="", after="", pmid=7):
    return f"""<PubmedArticle>
 <MedlineCitation Status="MEDLINE"><PMID Version="1">{pmid}</PMID>
  <Article><Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue></Journal>
   <ArticleTitle>{title}</ArticleTitle>{abstract and f"<Abstract>{abstract}</Abstract>"}
   <PublicationTypeList>{types}</PublicationTypeList>
  </Article>{after}
 </MedlineCitation>
</PubmedArticle>
"""


def by_tree(document):
    parser = etree.XMLParser(remove_comments=True, remove_pis=True)
    return [record for element in etree.fromstring(document, parser) for record in records_in(element)]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<i>E.</i> <b>coli</b> and Ca<sup>2<i>+</i></sup>", "E. coli and Ca2+"),
        ("P&lt;0.05, &lt;i&gt;, &amp;lt; &#x3b2;&#946;", "P<0.05, <i>, &lt; ββ"),
        (" two\n   lines&#xa0;here ", "two lines here"),
        (f"exhaled {MATH} rose", "exhaled CO2 rose"),
        ("a<!-- note -->b <![CDATA[<c>]]>", "ab <c>"),
        ("an <unknown>element</unknown>", "an element"),
    ],
)
def test_markup(read, markup, text):
    document = HEAD + citation(markup, f"<AbstractText>{markup}</AbstractText>") + FOOT
    assert read(document) == by_tree(document.encode()) == [Record(7, text, text, 2001)]


@pytest.mark.parametrize(
    ("parts", "record"),
    [
        (
            {
                "abstract": '<AbstractText Label="AIM">One.</AbstractText><AbstractText Label="A>B">Two.'
                "</AbstractText><CopyrightInformation>Ours.</CopyrightInformation>"
            },
            Record(7, "T", "One. Two.", 2001),
        ),
        (
            {"abstract": "<AbstractText>Long.(ABSTRACT TRUNCATED AT 250 WORDS)</AbstractText>"},
            Record(7, "T", "Long.", 2001),
        ),
        (
            {
                "after": "<OtherAbstract><AbstractText>Autre.</AbstractText></OtherAbstract>"
                '<CommentsCorrections><PMID Version="1">8</PMID></CommentsCorrections>'
            },
            Record(7, "T", "", 2001),
        ),
        ({"title": "[Not Available]."}, Record(7, "", "", 2001)),
        ({"date": "<MedlineDate>Winter 1998-1999</MedlineDate>"}, Record(7, "T", "", 1998)),
        ({"date": ""}, Record(7, "T")),
        ({"types": '<PublicationType UI="D016441">Any</PublicationType>'}, Record(7, "T", "", 2001, True)),
        ({"types": '<PublicationType UI="D016440">Retraction</PublicationType>'}, Record(7, "T", "", 2001)),
        ({"after": '<DescriptorName UI="D016441">As a subject</DescriptorName>'}, Record(7, "T", "", 2001)),
    ],
)
def test_fields(read, parts, record):
    document = HEAD + citation(**parts) + FOOT
    assert read(document) == by_tree(document.encode()) == [record]


def test_books_versions_and_deletions_in_file_order(read):
    book = """<PubmedBookArticle><BookDocument><PMID Version="1">5</PMID>
      <Book><BookTitle>Book</BookTitle><PubDate><Year>1993</Year></PubDate></Book>{}
      <Abstract><AbstractText>A</AbstractText></Abstract></BookDocument></PubmedBookArticle>"""
    versions = [Record(6, "New", version=3), Record(6, "Old", version=2)]
    body = book.format("") + book.format("<ArticleTitle>Chapter</ArticleTitle>") + "<Unknown/>"
    body += "".join(map(record_xml, versions))
    body += '<DeleteCitation><PMID Version="2">8</PMID><PMID>9</PMID></DeleteCitation>'
    assert read(HEAD + body + FOOT) == [
        Record(5, "Book", "A", 1993),
        Record(5, "Chapter", "A", 1993),
        *versions,
        Record(8, deleted=True, version=2),
        Record(9, deleted=True),
    ]


def test_the_declared_encoding_holds_for_every_piece(read):
    document = HEAD.replace("utf-8", "ISO-8859-1") + citation("Ã© ö") * 3 + FOOT
    with patch.object(nlm_xml, "PIECE", 100):
        assert [record.title for record in read(document.encode("latin-1"))] == ["Ã© ö"] * 3


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ("<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>", "not PubMed XML.*Empty id list"),
        ("<!doctype html><html><title>503</title>", "root element is <html>.*503"),
        (HEAD + FOOT, "no records"),
        (HEAD[:50], "cut short"),
        (HEAD + citation(), r"line 12: the XML is cut short.*record 1, PMID 7"),
        ((HEAD + citation() + FOOT) * 2, "line 13: .*malformed"),
        (HEAD + citation("&nbsp;") + FOOT, "line 7: .*nbsp"),
        (HEAD + citation(after="<mml:math/>") + FOOT, "line 9: .*prefix mml"),
        (HEAD + citation(after="<a>" * 300 + "</a>" * 300) + FOOT, "nested deeper"),
        (HEAD + citation() + citation(pmid=0) + FOOT, "line 12: the PMID must be"),
        (HEAD + "<PubmedArticle/>" + FOOT, "line 4: the record has no PMID"),
        (HEAD + citation("x" * 140_001) + FOOT, "line 4: .*limit is 140,000"),
        ('<!DOCTYPE a [<!ENTITY e "text">]><PubmedArticleSet>' + citation("&e;") + FOOT, "never loaded"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals(read, document, reason):
    with pytest.raises(InputError, match=reason):
        read(document)


def test_a_dtd_is_not_loaded(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY e "text">')
    with pytest.raises(InputError, match="Entity 'e' not defined"):
        read(HEAD.replace("pubmed_250101.dtd", str(tmp_path / "a.dtd")) + citation("&e;") + FOOT)


def test_a_fault_far_into_a_file_has_its_line(read):
    document = HEAD + citation() * 9000 + citation(after="<Open>") + citation() + FOOT
    line = document[: document.index("<Open>")].count("\n") + 1
    with pytest.raises(InputError, match=rf"input: line {line + 1}: .*Open line {line} .*PMID 7"):
        read(document)


PARTS = st.sampled_from(
    [
        citation("A <i>b</i> &amp; é", "<AbstractText>C</AbstractText>"),
        citation(MATH, pmid=8),
        citation(after=f"<![CDATA[{citation(pmid=10) * 2}]]>"),
        f"<!-- {citation(pmid=11) * 2} -->",
        f"<?note {citation(pmid=12)} ?>",
        record_xml(Record(13, deleted=True)),
    ]
)


@given(st.lists(PARTS, max_size=8), st.integers(20, 2000))
def test_where_the_cuts_fall_changes_nothing(read, parts, size):
    document = (HEAD + "".join(parts) + citation() + FOOT).encode()
    with patch.object(nlm_xml, "PIECE", size):
        assert read(document) == by_tree(document)


@settings(max_examples=200)
@given(
    st.integers(len(HEAD), 1400),
    st.integers(0, 3),
    st.sampled_from([b"", *(bytes([b]) for b in b'<>&"x\xff')]),
)
def test_damage_is_judged_as_by_a_parser_of_the_whole_file(read, at, lost, added):
    whole = (HEAD + citation("A &lt; b", "<AbstractText>C <i>d</i></AbstractText>") * 4 + FOOT).encode()
    document = whole[:at] + added + whole[at + lost :]
    try:
        expected = by_tree(re.sub(rb"<!DOCTYPE.*", b"", document))
    except (etree.XMLSyntaxError, InputError):
        with pytest.raises(InputError, match=r"line \d+"):
            read(document)
    else:
        assert read(document) == expected


@pytest.mark.parametrize(("index", "articles", "deletions"), [(0, 30_000, 0), (1, 20_788, 20)])
def test_complete_nlm_files(index, articles, deletions):
    path = demo_files()[index]
    steps = []
    records = list(read_records(path, progress=steps.append))
    assert (len(records), sum(record.deleted for record in records)) == (articles + deletions, deletions)
    assert {record.nlm_file for record in records} == {path.name[:13]}
    assert sum(steps) == path.stat().st_size

    # The shortcut takes nearly all of a real file, and agrees with the tree.
    with gzip.open(path) as file:
        start = file.read(10_000_000)
    elements = re.findall(rb"(?s)<PubmedArticle>.*?</PubmedArticle>", start)
    expected = by_tree(b"<Set>%s</Set>" % b"".join(elements))
    pairs = zip((next(scan(element)) for element in elements), expected, strict=True)
    taken = [pair for pair in pairs if isinstance(pair[0], Record)]
    assert len(taken) > 0.95 * len(expected)
    assert all(scanned == parsed for scanned, parsed in taken)

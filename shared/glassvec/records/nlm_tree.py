"""Records from the elements of NLM's XML: baseline and update files, and what efetch returns.

Every path is exact, because `PMID` and `AbstractText` also occur where they describe something else.
"""

from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from glassvec.records.citation import RETRACTED_PUBLICATION, article, first_year
from glassvec.records.fields import as_pmid, as_version
from glassvec.records.record import Record

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_ABSENT = etree.Element("absent")


def records_in(element: Element) -> Iterator[Record]:
    """The records in one child of the root. Unknown elements have none."""
    match element.tag:
        case "PubmedArticle":
            citation = _child(element, "MedlineCitation")
            body = _child(citation, "Article")
            date = _child(body, "Journal", "JournalIssue", "PubDate")
            title = _text(_child(body, "ArticleTitle"))
            yield _record(_child(citation, "PMID"), title, body, date, _child(body, "PublicationTypeList"))
        case "PubmedBookArticle":
            body = _child(element, "BookDocument")
            title = _text(_child(body, "ArticleTitle")).strip() or _text(_child(body, "Book", "BookTitle"))
            yield _record(_child(body, "PMID"), title, body, _child(body, "Book", "PubDate"), body)
        case "DeleteCitation" | "DeleteDocument":
            for pmid in element.iterchildren("PMID"):
                yield Record(as_pmid(pmid.text), deleted=True, version=as_version(pmid.get("Version")))


def _record(pmid: Element, title: str, body: Element, date: Element, types: Element) -> Record:
    return article(
        as_pmid(pmid.text),
        title,
        " ".join([_text(part) for part in _child(body, "Abstract").iterchildren("AbstractText")]),
        first_year(_child(date, "Year").text or _child(date, "MedlineDate").text or ""),
        RETRACTED_PUBLICATION in [kind.get("UI") for kind in types.iterchildren("PublicationType")],
        as_version(pmid.get("Version")),
    )


def _child(element: Element, *path: str) -> Element:
    """Like `find`, but faster, and an empty element where there is none."""
    for tag in path:
        element = next(element.iterchildren(tag), _ABSENT)
    return element


def _text(element: Element) -> str:
    """All the text inside, in order. Markup adds no space: `CO<sub>2</sub>` is `CO2`."""
    text = element.text or ""
    for child in element:
        text += _formula(child) if child.tag.startswith(_MATHML) else _text(child)
        text += child.tail or ""
    return text


def _formula(element: Element) -> str:
    """A formula's symbols, without the file's indentation and without its second copy in TeX."""
    if element.tag.startswith(_MATHML + "annotation"):
        return ""
    if element.tag == _MATHML + "mspace":
        return " "
    return "".join(map(_formula, element)) if len(element) else element.text or ""

"""A shortcut for journal articles laid out as NLM lays them out, which is nearly all of them.

Building a tree, mostly of authors and references, costs several times more than checking that XML
is well-formed. So the few fields are matched in the checked bytes, by one strict pattern from the
record's first tag to its abstract. Whatever differs from the pattern is left to the tree.
"""

import re
from collections.abc import Iterator

from glassvec.records.citation import RETRACTED_PUBLICATION, article, first_year
from glassvec.records.fields import as_pmid, as_version
from glassvec.records.record import Record

_ATTRIBUTES = r"""(?:\ \w++="[^"]*+")*"""
_TEXT = r"[^<]*+(?:</?(?:i|b|u|sub|sup)>[^<]*+)*"


def _leaves(*tags: str) -> str:
    """Any run of these elements, each with nothing but text inside."""
    return rf"(?:<(?:{'|'.join(tags)}){_ATTRIBUTES}(?:/>|>[^<]*+</\w++>)\s*+)*"


_ARTICLE = re.compile(
    rf"""\s*+<PubmedArticle>\s*+<MedlineCitation{_ATTRIBUTES}>\s*+
    <PMID\ Version="(?P<version>[0-9]++)">(?P<pmid>[0-9]{{1,18}})</PMID>\s*+
    (?:<Date\w++>\s*+{_leaves("Year", "Month", "Day")}</\w++>\s*+)*
    <Article{_ATTRIBUTES}>\s*+<Journal>\s*+{_leaves("ISSN")}
    <JournalIssue{_ATTRIBUTES}>\s*+{_leaves("Volume", "Issue")}
    <PubDate>\s*+<(?:Year|MedlineDate)>(?P<date>[^<&]++)</\w++>\s*+{_leaves("Month", "Day", "Season")}
    </PubDate>\s*+</JournalIssue>\s*+{_leaves("Title", "ISOAbbreviation")}</Journal>\s*+
    <ArticleTitle>(?P<title>{_TEXT})</ArticleTitle>\s*+
    (?:<Pagination>\s*+{_leaves("MedlinePgn", "StartPage", "EndPage")}</Pagination>\s*+)?
    {_leaves("ELocationID")}
    (?:<Abstract>(?P<abstract>(?:\s*+<AbstractText{_ATTRIBUTES}>{_TEXT}</AbstractText>)+)\s*+
    {_leaves("CopyrightInformation")}</Abstract>)?""".encode(),
    re.VERBOSE,
)
_END = b"</PubmedArticle>"
_RETRACTED = RETRACTED_PUBLICATION.encode()
_TAG = re.compile(rf"</?\w++{_ATTRIBUTES}>")
_REFERENCE = re.compile(r"&(#x|#|)(\w++);")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


def scan(data: bytes) -> Iterator[Record | bytes]:
    """The records in a run of well-formed UTF-8 elements, with the bytes of those left to the tree."""
    if _after_bracket(data, b"!") or _after_bracket(data, b"?"):
        yield data  # In a comment or the like, tags are not what they seem.
        return
    start = 0
    while (end := data.find(_END, start)) >= 0:
        end += len(_END)
        found = _ARTICLE.match(data, start, end)
        if (
            found is None
            or data.rfind(_RETRACTED, found.end(), end) >= 0
            or (found.start("abstract") < 0 and data.find(b"<Abstract", found.end(), end) >= 0)
        ):
            yield data[start:end]
        else:
            version, pmid, date, title, abstract = found.groups(b"")
            yield article(
                as_pmid(int(pmid)),
                _text(title),
                " ".join([_text(part).strip() for part in abstract.split(b"</AbstractText>")]),
                first_year(date.decode()),
                False,
                1 if version == b"1" else as_version(version.decode()),
            )
        start = end
    if start < len(data):
        yield data[start:]


def _after_bracket(data: bytes, mark: bytes) -> bool:
    """Whether `<` and the mark occur. Looking for the rare mark alone is many times faster."""
    at = 0
    while (at := data.find(mark, at + 1)) > 0:
        if data[at - 1] == ord("<"):
            return True
    return False


def _text(markup: bytes) -> str:
    text = markup.decode()
    if "<" in text:
        text = _TAG.sub("", text)
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    kind, name = reference.groups()
    return chr(int(name, 16 if kind == "#x" else 10)) if kind else _NAMED[name]

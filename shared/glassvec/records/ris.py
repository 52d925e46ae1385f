"""Records from RIS, as reference managers and other databases export it."""

import re
from collections.abc import Iterable, Iterator

from glassvec.errors import InputError
from glassvec.records.citation import RETRACTED_NAME, article, first_year
from glassvec.records.fields import as_pmid
from glassvec.records.headings import without_headings
from glassvec.records.record import NO_PMID, Record
from glassvec.records.tagged import Fields

START = re.compile(r"^TY\s\s?[-–—]\s", re.MULTILINE)
# Editors change spaces and dashes. A tag that went unseen would be taken for more of the field above.
_FIELD = re.compile(r"([A-Z][A-Z0-9])\s\s?[-–—](?:\s|$)")
_LABELLED_PMID = re.compile(r"^(?:PMID|PubMed ID|MEDLINE):? ?([0-9]+)", re.MULTILINE | re.IGNORECASE)
_LINKED_PMID = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/([0-9]+)")
_FROM_PUBMED = re.compile(r"pubmed|medline|nlm", re.IGNORECASE)


def read(lines: Iterable[str], need_pmid: bool) -> Iterator[Record]:
    fields: Fields | None = None
    tag = ""
    for line in lines:
        if field := _FIELD.match(line):
            tag, line = field[1], line[field.end() :]
            if tag == "TY":
                if fields is not None:
                    raise InputError("a record starts here, but the one before has no `ER  -` line")
                fields = Fields()
            elif fields is None:
                raise InputError(f"`{tag}` is outside a record; a record starts with a `TY  - ` line")
            elif tag == "ER":
                yield _record(fields, need_pmid)
                fields = None
        if fields is not None:  # Exporters put notes of their own between the records.
            fields.add(tag, line)
    if fields is not None:
        raise InputError("the last record has no `ER  -` line; the file is cut short")


def _record(fields: Fields, need_pmid: bool) -> Record:
    if not fields.has("TI", "T1", "BT", "AB", "N2"):
        raise InputError("this RIS record has no title and no abstract")
    pmid = _pmid(fields)
    if pmid is None and need_pmid:
        raise InputError(
            "this RIS record has no PMID (some programs, such as Zotero, leave it out); save the articles"
            " from PubMed in its PubMed format, or use `glassvec embed`, which needs no PMID"
        )
    return article(
        NO_PMID if pmid is None else as_pmid(pmid),
        fields.first("TI", "T1", "BT"),
        without_headings(fields.first("AB", "N2")),
        first_year(fields.first("PY", "Y1", "DA")),
        RETRACTED_NAME in map(str.lower, fields.lines("N1", "M3", "PT")),
    )


def _pmid(fields: Fields) -> str | None:
    """RIS has no tag for it. `AN` is the number in the record's own database, which need not be PubMed."""
    database = fields.first("DB", "DP")
    numbers = [fields.first("PM")]
    if not database or _FROM_PUBMED.search(database):
        numbers.append(fields.first("AN"))
    elif database.lower() == "scopus":
        numbers.append(fields.first("C2"))
    numbers += _LABELLED_PMID.findall("\n".join(fields.lines("AN", "N1")))
    numbers += _LINKED_PMID.findall(fields.first("UR", "L2"))
    return next(filter(str.isdecimal, numbers), None)

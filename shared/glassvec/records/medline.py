"""Records from PubMed's own text format, also called MEDLINE or `.nbib`."""

import re
from collections.abc import Iterable, Iterator

from glassvec.errors import InputError
from glassvec.records.citation import RETRACTED_NAME, article, first_year
from glassvec.records.fields import as_pmid, shown
from glassvec.records.headings import without_headings
from glassvec.records.record import Record
from glassvec.records.tagged import Fields

START = re.compile(r"^PMID *- ", re.MULTILINE)
_FIELD = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: |$)")


def read(lines: Iterable[str]) -> Iterator[Record]:
    pmid, tag, had_source = None, "", False
    fields = Fields()
    for line in lines:
        if start := START.match(line):
            if pmid:
                yield _record(pmid, fields)
                had_source = fields.has("SO")
            pmid, tag, fields = as_pmid(line[start.end() :].strip()), "", Fields()
            continue
        if field := _FIELD.match(line):
            tag, line = field[1].rstrip(), line[field.end() :]
            if tag == "TI" and (pmid is None or fields.has(tag)):
                raise InputError("this title belongs to no PMID; a record starts with a `PMID- ` line")
        elif pmid and not line[0].isspace():
            raise InputError(f"expected a tag or an indented line, not {shown(line.strip())}")
        fields.add(tag, line)
    if pmid:
        # The format has no end mark, but the source line comes last in every journal article.
        if had_source and not fields.has("SO", "BTI"):
            raise InputError(f"PMID {pmid} has no `SO` line as the record before has; the file is cut short")
        yield _record(pmid, fields)


def _record(pmid: int, fields: Fields) -> Record:
    if not fields.has("TI", "BTI", "AB", "SO"):
        raise InputError(f"PMID {pmid} has no title and no abstract")
    return article(
        pmid,
        fields.first("TI", "BTI"),
        without_headings(fields.first("AB")),
        first_year(fields.first("DP")),
        RETRACTED_NAME in map(str.lower, fields.lines("PT")),
    )

"""Records from CSV or TSV, with the columns found by their names."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from glassvec.errors import InputError
from glassvec.records.citation import article, first_year
from glassvec.records.fields import as_pmid, as_version, id_as_pmid, shown
from glassvec.records.headings import without_headings
from glassvec.records.limits import MAX_RECORD
from glassvec.records.record import Record

# In order of preference, and without case, spaces or punctuation.
_NAMES = {
    "pmid": ("pmid", "pubmedid", "medlinepmid", "id"),
    "title": ("title", "articletitle", "documenttitle", "ti"),
    "abstract": ("abstract", "abstracttext", "abstractnote", "ab"),
    "year": ("year", "publicationyear", "pubyear", "py"),
    "retracted": ("retracted",),
    "deleted": ("deleted",),
    "version": ("version",),
}
_SEPARATORS = ",\t;|"
_LINES_SEARCHED = 50
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "[no abstract available]"}
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0", ""), False)


@dataclass(slots=True)
class Header:
    lines_above: int
    separator: str
    names: list[str]
    columns: dict[str, int]


def find_header(start: str) -> Header | None:
    """The first of the top lines that names the most columns, among them a title or an abstract."""
    headers = []
    for number, line in enumerate(start.split("\n")[:_LINES_SEARCHED]):
        for separator in _SEPARATORS:
            names = [_name(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
            columns = {
                field: names.index(name) for field, known in _NAMES.items() for name in reversed(known) if name in names
            }
            if "title" in columns or "abstract" in columns:
                headers.append(Header(number, separator, names, columns))
    return max(headers, key=lambda header: len(header.columns), default=None)


def read(lines: Iterable[str], header: Header, need_pmid: bool, need_abstracts: bool) -> Iterator[Record]:
    rows = _rows(islice(lines, header.lines_above, None), header.separator)
    first = next(rows)
    _check(header, need_pmid, need_abstracts)
    width = max(number for number, name in enumerate(first, 1) if name.strip())
    last_text = max(header.columns.get("title", 0), header.columns.get("abstract", 0))
    for row in rows:
        if row == first or not "".join(row).strip():
            continue
        if "".join(row[width:]).strip() or len(row) < last_text:
            raise InputError(
                f"the row has {len(row)} cells and the header {width};"
                f" text with {header.separator!r} or a line break in it must be in double quotes"
            )
        cells = {field: row[column].strip() for field, column in header.columns.items() if column < len(row)}
        yield _record({field: cell for field, cell in cells.items() if cell.lower() not in _MISSING}, need_pmid)


def _name(cell: str) -> str:
    return re.sub(r"[\s_.\"'#-]", "", cell).lower()


def _check(header: Header, need_pmid: bool, need_abstracts: bool) -> None:
    for column in header.columns.values():
        if header.names.count(header.names[column]) > 1:
            raise InputError(f"two columns are named {header.names[column]!r}; rename one")
    if need_abstracts and "abstract" not in header.columns:
        if {"pmid", "citation", "firstauthor"}.issubset(header.names):
            raise InputError(
                "PubMed's CSV export has no abstracts; save the search again with the format PubMed, not CSV"
            )
        raise InputError("the table has no column named abstract; add one, even if it is empty")
    if need_pmid and "pmid" not in header.columns:
        raise InputError(
            "the table has no column named pmid or id; add one, or use `glassvec embed`, which needs no PMID"
        )


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    row_lines: list[str] = []
    size = 0

    def noted() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size = len(line) + (size if row_lines else 0)
            if size > MAX_RECORD:
                raise InputError(f"a row is larger than the limit of {MAX_RECORD >> 20} MB; is a quote left open?")
            row_lines.append(line)
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    reader = csv.reader(noted(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        row_lines.clear()
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if separator != "\t" or len(row_lines) > 1 or "end of data" in str(error):
                row = f"the row that starts with {shown(row_lines[0][:24])}"
                raise InputError(f"{row} is cut short or wrongly quoted: {error}") from None
            # Much TSV is written with no quoting at all, and a title may open with a quotation.
            yield row_lines[0].split("\t")


def _record(cells: dict[str, str], need_pmid: bool) -> Record:
    version = as_version(cells.get("version"))
    if _flag(cells, "deleted"):
        return Record(as_pmid(cells.get("pmid") or None), deleted=True, version=version)
    date = cells.get("year", "")
    if (year := first_year(date)) is None and date:
        raise InputError(f"the year must have four digits, not {shown(date)}")
    return article(
        id_as_pmid(cells.get("pmid", ""), need_pmid),
        cells.get("title", ""),
        without_headings(cells.get("abstract", "")),
        year,
        _flag(cells, "retracted"),
        version,
    )


def _flag(cells: dict[str, str], field: str) -> bool:
    flag = _FLAGS.get(cells.get(field, "").lower())
    if flag is None:
        raise InputError(f"{field} must be true or false, not {shown(cells[field])}")
    return flag

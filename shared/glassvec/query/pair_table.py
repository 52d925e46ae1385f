"""A user's table of pairs of terms."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from glassvec.columns import find_columns
from glassvec.errors import InputError
from glassvec.records.source import Lines, open_bytes

_SEPARATORS = "\t,;|"
_NAMES = (("term1", "word1", "terma", "text1", "pmid1", "topic"), ("term2", "word2", "termb", "text2", "pmid2", "pmid"))
_LINES_SEARCHED = 50
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class PairTable:
    header: list[str]
    rows: list[list[str]]
    """Each as long as the header."""
    columns: tuple[int, int]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(row[self.columns[0]], row[self.columns[1]]) for row in self.rows]


def read_pair_table(path: Path) -> PairTable:
    try:
        with open_bytes(path) as stream:
            return _table(list(Lines(stream)))
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}.") from None


def _table(lines: list[str]) -> PairTable:
    for top, line in enumerate(lines[:_LINES_SEARCHED]):
        for separator in _SEPARATORS:
            header = _rows([line], separator, strict=False)[0]
            if columns := _columns(header):
                return _below(header, columns, _rows(lines[top + 1 :], separator), top + 2)
    raise InputError("no header names the columns term1 and term2; add one as the first line")


def _below(header: list[str], columns: tuple[int, int], rows: list[list[str]], first_line: int) -> PairTable:
    width = max(number for number, name in enumerate(header, 1) if name)
    kept = []
    for number, row in enumerate(rows, first_line):
        if any(row[width:]) or (any(row) and len(row) <= max(columns)):
            raise InputError(f"row {number} has {len(row)} cells and the header {width}")
        if any(row) and row != header:
            kept.append((row + [""] * width)[:width])
    return PairTable(header[:width], kept, columns)


def _columns(cells: list[str]) -> tuple[int, int] | None:
    first, second = find_columns(cells, _NAMES)
    return (first, second) if min(first, second) >= 0 else None


def _rows(lines: list[str], separator: str, *, strict: bool = True) -> list[list[str]]:
    """In TSV a quotation mark is text, unless a spreadsheet has put a pair around the whole cell."""
    if separator == "\t":
        rows = [[_unquoted(cell.strip()) for cell in line.split("\t")] for line in lines]
    else:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell

"""Which format a stream has, by its content, and the reader for it."""

import io
import re
from collections.abc import Iterator

from glassvec.errors import InputError
from glassvec.records import json_lines, medline, pubtator, ris, table
from glassvec.records.record import Record
from glassvec.records.source import Lines

_XML = re.compile(r"\s*<")


def read(stream: io.BufferedReader, need_pmid: bool, need_abstracts: bool) -> Iterator[Record]:
    """An unknown format raises InputError at once; a fault in a known one, when it is reached."""
    start = stream.peek()
    _refuse_binary(start)
    text = re.sub(r"\r\n?", "\n", start.decode("utf-8-sig", "replace"))
    if _XML.match(text):
        from glassvec.records import nlm_xml

        return nlm_xml.read(stream)
    lines = Lines(stream)
    return _naming_the_line(_text_reader(text, lines, need_pmid, need_abstracts), lines)


def _naming_the_line(records: Iterator[Record], lines: Lines) -> Iterator[Record]:
    try:
        yield from records
    except InputError as error:
        raise InputError(f"line {lines.number}: {error}") from None


def _text_reader(start: str, lines: Lines, need_pmid: bool, need_abstracts: bool) -> Iterator[Record]:
    if not start.strip():
        raise InputError("the file is empty")
    # A format's mark can also occur in the text of another format, so the earliest decides.
    marks = [
        (start.count("\n", 0, mark.start()), reader)
        for pattern, reader in (
            (json_lines.START, json_lines.read(lines, need_pmid)),
            (medline.START, medline.read(lines)),
            (ris.START, ris.read(lines, need_pmid)),
            (pubtator.START, pubtator.read(lines, need_pmid)),
        )
        if (mark := pattern.search(start))
    ]
    if (header := table.find_header(start)) and (len(header.columns) > 1 or not marks):
        marks.append((header.lines_above, table.read(lines, header, need_pmid, need_abstracts)))
    if not marks:
        raise InputError(
            "not PubMed XML, JSON Lines, MEDLINE, RIS, PubTator, or a table with a header that names"
            " pmid, title and abstract; from PubMed, save with the format PubMed"
        )
    return min(marks, key=lambda mark: mark[0])[1]


def _refuse_binary(start: bytes) -> None:
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError("this is an archive or a workbook; unpack it, or save the sheet as CSV in UTF-8")
    if start[:256].count(0) > 8:
        raise InputError("the file is not UTF-8 text; if it is text, save it as UTF-8")

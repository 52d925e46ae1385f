"""Which format a stream has, by its content, and the reader for it."""

import io
from collections.abc import Iterator

from glassvec.errors import InputError
from glassvec.records import json_lines
from glassvec.records.record import Record
from glassvec.records.source import Lines


def detect(start: bytes) -> str:
    text = start.decode("utf-8-sig", "replace").lstrip()
    if not text:
        raise InputError("the file is empty")
    if text.startswith("<"):
        return "xml"
    if text.startswith(("{", "[")):
        return "json"
    raise InputError("not PubMed XML or JSON Lines")


def read(stream: io.BufferedReader, need_pmid: bool, need_abstracts: bool) -> Iterator[Record]:
    if detect(stream.peek()) == "xml":
        from glassvec.records import nlm_xml

        yield from nlm_xml.read(stream)
        return
    lines = Lines(stream)
    try:
        yield from json_lines.read(lines, need_pmid)
    except InputError as error:
        raise InputError(f"line {lines.number}: {error}") from None

"""A PubMed XML stream, parsed in pieces on several threads.

The stream is cut at record ends, and each piece is parsed inside its own copy of the root element.
If every piece is well-formed then so is the file. The DOCTYPE is left out, so there is no DTD to
load and any entity but XML's own five is an error.
"""

import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from lxml import etree

from glassvec.errors import InputError
from glassvec.records.limits import MAX_RECORD
from glassvec.records.nlm_scan import scan
from glassvec.records.nlm_tree import records_in
from glassvec.records.record import Record

PIECE = 1 << 19
THREADS = 2

_ROOTS = (b"PubmedArticleSet", b"PubmedBookArticleSet")
_RECORD_END = re.compile(rb".*</Pubmed(?:Book)?Article\s*>", re.DOTALL)
_MISC = rb"(?>(?:\s|<\?.*?\?>|<!--.*?-->)*)"
_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?P<prolog>" + _MISC + rb")"
    rb"(?P<doctype>(?i:<!DOCTYPE)\s[^>\[]*+>)?" + _MISC + rb"""<(?P<root>[\w:.-]++)(?:[^>"']|"[^"]*"|'[^']*')*>""",
    re.DOTALL,
)
_UNUSUAL_HEAD = re.compile(rb"""encoding\s*=\s*["'](?!(?i:utf-8))|xmlns\s*=""")
_CUT_INSIDE = {"ERR_COMMENT_NOT_FINISHED", "ERR_CDATA_NOT_FINISHED", "ERR_PI_NOT_FINISHED"}


@dataclass(slots=True)
class _Piece:
    data: bytes
    line: int
    last: bool = False
    error: str | None = None
    """Why the stream could not be read beyond this piece."""


@dataclass(slots=True)
class _Parsed:
    records: list[Record]
    error: str | None = None
    needs_more: bool = False


@dataclass(slots=True)
class _Frame:
    """What goes around a piece to make it a document."""

    head: bytes
    foot: bytes

    def around(self, data: bytes) -> bytes:
        return b"".join((self.head, data, self.foot))


class _NoTree:
    """With this as its target, a parser only checks."""

    def close(self) -> None:
        return None


def read(stream: io.BufferedReader) -> Iterator[Record]:
    """The records in file order. XML that is not PubMed's is refused at once."""
    return _read_pieces(stream, *_read_start(stream))


def _read_pieces(stream: io.BufferedReader, frame: _Frame, line: int) -> Iterator[Record]:
    unfinished = None
    for piece, parsed in _parse_ahead(_cut(stream, line), frame):
        if unfinished:
            # What looked like a record's end was inside a comment or the like.
            piece = _Piece(unfinished.data + piece.data, unfinished.line, piece.last, piece.error)
            parsed = _parse(piece, frame)
        unfinished = piece if parsed.needs_more and len(piece.data) < MAX_RECORD else None
        if not unfinished:
            yield from parsed.records
            if parsed.error:
                raise InputError(parsed.error)


def _read_start(stream: io.BufferedReader) -> tuple[_Frame, int]:
    """Reads to the end of the root's start tag, and gives the line there."""
    ahead = stream.peek()
    start = _START.match(ahead)
    if start is None:
        if re.search(rb"<!DOCTYPE[^>]*\[", ahead):
            raise InputError("the DOCTYPE has declarations of its own, which are never loaded; remove them")
        raise InputError("line 1: the XML is cut short or malformed before its first element")
    if start["root"] not in _ROOTS:
        said = re.search(rb"<(?:ERROR|title)>\s*([^<\r\n]{1,200})", ahead)
        raise InputError(
            f"not PubMed XML: the root element is <{start['root'].decode()}>, not <PubmedArticleSet>"
            + (f"; it says {said[1].decode(errors='replace')!r}" if said else "")
        )
    stream.read(start.end())
    head = start["prolog"] + ahead[max(start.end("prolog"), start.end("doctype")) : start.end()]
    return _Frame(head, b"</%s>" % start["root"]), 1 + start[0].count(b"\n")


def _cut(stream: io.BufferedReader, line: int) -> Iterator[_Piece]:
    held: list[bytes] = []
    size = 0
    try:
        while block := stream.read(PIECE):
            if end := _RECORD_END.match(block):
                data = b"".join([*held, memoryview(block)[: end.end()]])
                yield _Piece(data, line)
                line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # Without the GIL.
                held, size, block = [], 0, block[end.end() :]
            held.append(block)
            size += len(block)
            if size > MAX_RECORD:
                raise InputError(f"a record is larger than the limit of {MAX_RECORD >> 20} MB")
    except InputError as error:
        yield _Piece(b"", line, last=True, error=f"after line {line}: {error}")
    else:
        yield _Piece(b"".join(held), line, last=True)


def _parse_ahead(pieces: Iterator[_Piece], frame: _Frame) -> Iterator[tuple[_Piece, _Parsed]]:
    waiting: deque[tuple[_Piece, Future[_Parsed]]] = deque()
    with ThreadPoolExecutor(THREADS, "glassvec-xml") as pool:
        for piece in pieces:
            waiting.append((piece, pool.submit(_parse, piece, frame)))
            while waiting and (piece.last or len(waiting) > 2 * THREADS):
                first, future = waiting.popleft()
                yield first, future.result()


def _parse(piece: _Piece, frame: _Frame) -> _Parsed:
    if piece.error:
        return _Parsed([], piece.error)
    if not piece.last and not _UNUSUAL_HEAD.search(frame.head):
        with suppress(etree.XMLSyntaxError, InputError):  # The tree meets the fault again, and has its line.
            return _Parsed(_by_scan(piece, frame))
    return _by_tree(piece, frame)


def _by_scan(piece: _Piece, frame: _Frame) -> list[Record]:
    checker = _parser(_NoTree())
    etree.fromstring(frame.around(piece.data), checker)
    if checker.error_log:  # Without a tree, faults of namespaces are only logged.
        raise InputError("the XML is malformed")
    records = []
    for found in scan(piece.data):
        if isinstance(found, Record):
            records.append(found)
        else:
            for element in etree.fromstring(frame.around(found), _parser()):
                records.extend(records_in(element))
    return records


def _by_tree(piece: _Piece, frame: _Frame) -> _Parsed:
    parser = _parser()
    offset = piece.line - 1 - frame.head.count(b"\n")
    try:
        root = etree.fromstring(frame.head + piece.data if piece.last else frame.around(piece.data), parser)
    except etree.XMLSyntaxError:
        first = parser.error_log.filter_from_errors()[0]
        reason = re.sub(r"(?<= line )\d+", lambda n: str(int(n[0]) + offset), first.message.splitlines()[0])
        if "depth" in reason:
            reason = "elements are nested deeper than the limit of 256"
        error = f"line {first.line + offset}: the XML is cut short or malformed: {reason}"
        return _Parsed([], error, needs_more=first.type_name in _CUT_INSIDE and not piece.last)
    records: list[Record] = []
    for element in root:
        try:
            records.extend(records_in(element))
        except InputError as error:
            return _Parsed(records, f"line {element.sourceline + offset}: {error}")  # type: ignore[operator]
    return _Parsed(records)


def _parser(target: Any = None) -> etree.XMLParser:
    return etree.XMLParser(
        target=target,
        resolve_entities=False,
        no_network=True,
        collect_ids=False,
        remove_comments=True,
        remove_pis=True,
    )

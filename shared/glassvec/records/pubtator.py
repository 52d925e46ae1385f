"""Records from PubTator text: `id|t|title`, `id|a|abstract`, then annotations, which are passed over."""

import re
from collections.abc import Iterable, Iterator

from glassvec.errors import InputError
from glassvec.records.citation import article
from glassvec.records.fields import id_as_pmid, shown
from glassvec.records.headings import without_headings
from glassvec.records.record import NO_PMID, Record

START = re.compile(r"^[^\s|]+\|t\|", re.MULTILINE)
_LINE = re.compile(r"([^\s|]+)(?:\|([ta])\||\t)")


def read(lines: Iterable[str], need_pmid: bool) -> Iterator[Record]:
    waiting, pmid, title, started = None, NO_PMID, "", False
    for line in lines:
        found = _LINE.match(line)
        if found is None:
            if started and line.strip():
                raise InputError(f"expected `id|t|`, `id|a|` or an annotation, not {shown(line.strip())}")
        elif found[2] == "t":
            if waiting:
                break
            waiting, pmid, title, started = (
                found[1],
                id_as_pmid(found[1], need_pmid),
                line[found.end() :],
                True,
            )
        elif found[2] == "a":
            if found[1] != waiting:
                raise InputError(f"the abstract of {shown(found[1])} does not follow its `|t|` line")
            yield article(pmid, title, without_headings(line[found.end() :]))
            waiting = None
    if waiting:
        raise InputError(f"{shown(waiting)} has a title but no `|a|` line, which may be empty")

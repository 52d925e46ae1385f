"""Records from JSON Lines: one message of `glassvec.records` on each line."""

import re
from collections.abc import Iterable, Iterator

from glassvec.errors import InputError
from glassvec.records.codec import decode
from glassvec.records.record import Record

START = re.compile(r"^ *(?:\{|\[\s*[\]{])", re.MULTILINE)


def read(lines: Iterable[str], need_pmid: bool) -> Iterator[Record]:
    for line in lines:
        if not (line := line.strip()):
            continue
        if line == "{" or line.startswith("["):
            raise InputError("JSON Lines has one whole object on each line; convert the file with `jq -c`")
        yield decode(line, need_pmid=need_pmid)

"""What PubMed adds to an article's own words, taken out again so that every format gives one record."""

import re
from functools import lru_cache

from glassvec.records.fields import check_length
from glassvec.records.record import Record

RETRACTED_PUBLICATION = "D016441"
"""Publication types change their names between years; their codes stay. Exports have only the name."""
RETRACTED_NAME = "retracted publication"

_NO_TITLE = frozenset({"[not available].", "[not available]"})
_TRUNCATION_NOTE = re.compile(r" ?\(ABSTRACT TRUNCATED(?: AT \d+ WORDS)?\)\.?$")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")


def article(
    pmid: int, title: str, abstract: str, year: int | None = None, retracted: bool = False, version: int = 1
) -> Record:
    """A record with single spaces, no placeholder for a title and no truncation note."""
    title, abstract = single_spaced(title), single_spaced(abstract)
    check_length(title, abstract)
    if title.lower() in _NO_TITLE:
        title = ""
    if note := _TRUNCATION_NOTE.search(abstract, max(0, len(abstract) - 40)):
        abstract = abstract[: note.start()]
    return Record(pmid, title, abstract, year, retracted, False, version)


@lru_cache(1024)
def first_year(date: str) -> int | None:
    """The year of a free-text date such as `1998 Dec-1999 Jan` or `Winter 2001`."""
    year = _YEAR.search(date)
    return int(year[0]) if year else None


def single_spaced(text: str) -> str:
    text = text.strip()
    # Most text is clean already, and the space is the only printable white space.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())

"""One state of one article."""

from dataclasses import dataclass

NO_PMID = 0


@dataclass(slots=True)
class Record:
    """An article as it now stands, or its deletion. A revision is the whole record again."""

    pmid: int
    title: str = ""
    abstract: str = ""
    year: int | None = None
    retracted: bool = False
    deleted: bool = False
    version: int = 1
    nlm_file: str | None = None
    """The numbered NLM file that it came from, as in `pubmed26n1335`. It decides the record's rank."""

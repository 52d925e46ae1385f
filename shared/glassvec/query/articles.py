"""Articles by PMID, wherever their texts are kept."""

import re
from collections.abc import Iterator
from typing import Literal, Protocol

import numpy as np

from glassvec.arrays import Array
from glassvec.errors import GlassvecError
from glassvec.records.fields import as_pmid
from glassvec.records.record import Record
from glassvec.segments import Segment

Absence = Literal["unknown_pmid", "deleted_pmid", "no_articles"]
_ABSENCES: dict[Absence, str] = {
    "unknown_pmid": "PMID {} is unknown: no record of it has been read.",
    "deleted_pmid": "PMID {} has been deleted.",
    "no_articles": "A model folder holds no articles. To find PMID {}, give the files with --articles FILE...",
}
_TYPED_PMID = re.compile(r"(?i)\s*(?:PMID\s*:?\s*|https?://pubmed\.ncbi\.nlm\.nih\.gov/)?([0-9]{1,30})[/.]?\s*")


class NoArticle(GlassvecError):
    def __init__(self, pmid: int, reason: Absence) -> None:
        super().__init__(_ABSENCES[reason].format(pmid))
        self.pmid, self.reason = pmid, reason


class Articles(Protocol):
    """The live articles. Threads may share it."""

    def count(self) -> int: ...

    def record(self, pmid: int) -> Record:
        """The article as it now stands. Raises `NoArticle`."""

    def sample(self, most: int) -> Iterator[Segment]:
        """About `most` live articles and never more, or all if there are no more. The same state gives the same."""

    def close(self) -> None: ...


class NoArticles:
    """Those of a model folder that came without files."""

    def count(self) -> int:
        return 0

    def record(self, pmid: int) -> Record:
        raise NoArticle(pmid, "no_articles")

    def sample(self, most: int) -> Iterator[Segment]:
        return iter(())

    def close(self) -> None:
        pass


def pmid_in(typed: str) -> int | None:
    """The PMID, if that is what was typed: `123`, `PMID: 123` or the article's address at PubMed."""
    match = _TYPED_PMID.fullmatch(typed) if len(typed) < 100 else None
    return as_pmid(match[1]) if match else None


def drawn(pmids: Array, share: float) -> Array:
    """Which of the articles are in a sample of that share. It depends on the PMID alone."""
    lots = pmids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    return np.asarray(lots < share * 2**32)

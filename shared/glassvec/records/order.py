"""Which of two records of one PMID stands. The workers and batch mode both decide it here."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from glassvec.records.record import NO_PMID, Record

# A rank is one integer: NLM's year, version, file number, deletion, and last whether a record from elsewhere
# has replaced that one. 0 is the rank of a PMID never seen.
_YEAR_SHIFT, _VERSION_SHIFT, _FILE_SHIFT, _DELETION, _REPLACED = 34, 18, 2, 2, 1


@lru_cache(1024)
def _file_rank(nlm_file: str) -> int:
    year, number = nlm_file.removeprefix("pubmed").split("n")
    return int(year) << _YEAR_SHIFT | int(number) << _FILE_SHIFT


def claim(record: Record) -> int | None:
    """The rank of a record from one of NLM's numbered files, or None for any other record."""
    if record.nlm_file is None:
        return None
    return _file_rank(record.nlm_file) | record.version << _VERSION_SHIFT | _DELETION * record.deleted


def rank_after(stored: int, claimed: int | None) -> int | None:
    """The PMID's rank once a record is applied, or None if the record is out of date.

    A record from elsewhere always applies, and only a later NLM record replaces it.
    """
    if claimed is None:
        return stored | _REPLACED
    return claimed if claimed >= stored else None


def nlm_year(rank: int) -> int | None:
    """The two-digit year of the file that the standing record came from, if it is NLM's."""
    return None if rank & _REPLACED else rank >> _YEAR_SHIFT


def highest_versions(records: Iterable[Record]) -> Iterator[Record]:
    """One file's records, less those that follow a higher version of themselves."""
    versions: dict[int, int] = {}
    for record in records:
        if record.version >= versions.get(record.pmid, 1):
            if record.version > 1 and record.pmid != NO_PMID:
                versions[record.pmid] = record.version
            yield record

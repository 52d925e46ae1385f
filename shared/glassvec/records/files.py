"""Finding record files and reading them, whatever their format."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from glassvec.errors import InputError
from glassvec.records import formats
from glassvec.records.fields import NLM_FILE
from glassvec.records.record import Record
from glassvec.records.source import STDIN, open_bytes

log = logging.getLogger(__name__)

_NUMBERED = re.compile(rf"({NLM_FILE.pattern})\.xml(?:\.(?:gz|xz|bz2|zst))?", re.IGNORECASE)
_COMPANION = re.compile(r"readme(\..*)?|.*(\.md5|_stats\.html?)", re.IGNORECASE)
_UNFINISHED = {".part", ".tmp", ".crdownload"}
_RECORD_SUFFIXES = {".xml", ".jsonl", ".ndjson", ".nbib", ".ris", ".pubtator", ".gz", ".xz", ".bz2", ".zst"}


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The paths in the order given, each folder replaced by the record files under it. `-` is kept."""
    paths = list(paths)
    files = []
    # The shell's `folder/*` brings checksums along.
    for path in [path for path in paths if not (_COMPANION.fullmatch(path.name) and path.is_file())] or paths:
        if path != STDIN and not path.exists():
            raise InputError(f"{path}: no such file or folder")
        files += _files_under(path) if path != STDIN and path.is_dir() else [path]
    return files


def read_records(
    path: Path,
    *,
    need_pmid: bool = True,
    need_abstracts: bool = True,
    progress: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """Every version and every deletion in a file, in its order, in bounded memory.

    Without `need_pmid`, text that has no PMID comes with NO_PMID. Without `need_abstracts`, a table
    may lack the abstract column. `progress` is given increments of bytes on disk. A fault raises
    InputError once it is reached, so records before it may have come already.
    """
    nlm_file = nlm_file_name(path)
    count, record = 0, None
    try:
        with open_bytes(path, progress) as stream:
            for record in formats.read(stream, need_pmid, need_abstracts):
                count += 1
                if nlm_file:
                    record.nlm_file = nlm_file
                yield record
        # An update with nothing in it must not hold up the files after it.
        if not count and not nlm_file:
            raise InputError("the file holds no records")
    except InputError as error:
        name = "standard input" if path == STDIN else path
        pmid = f", PMID {record.pmid}" if record and record.pmid else ""
        after = f" (last read: record {count:,}{pmid})" if count else ""
        raise InputError(f"{name}: {error}{after}") from None


def nlm_file_name(path: Path) -> str | None:
    """`pubmed26n1335` for `pubmed26n1335.xml.gz`, and None for a file that NLM did not number."""
    numbered = _NUMBERED.fullmatch(path.name)
    return numbered[1].lower() if numbered else None


def _files_under(folder: Path) -> list[Path]:
    files = [
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts) and _holds_records(path)
    ]
    if not files:
        raise InputError(f"{folder}: no record files in this folder")
    return sorted(files, key=_order)


def _holds_records(path: Path) -> bool:
    if not path.is_file() or _COMPANION.fullmatch(path.name) or path.suffix.lower() in _UNFINISHED:
        return False
    if path.suffix.lower() in _RECORD_SUFFIXES:
        return True  # Even if it is damaged: that must be an error, not a gap.
    try:
        with open_bytes(path) as stream:
            formats.read(stream, need_pmid=False, need_abstracts=False)
    except InputError as reason:
        log.warning("Passing over %s: %s", path, reason)
        return False
    return True


def _order(path: Path) -> tuple[bool, str]:
    """NLM's files by year and number, then the others by path, with `part2` before `part10`."""
    numbered = nlm_file_name(path)
    return numbered is None, f"{numbered} " + re.sub(r"\d+", lambda n: n[0].zfill(20), str(path))

"""Reading what people have judged. A file's header says what it holds."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import TypeVar

import numpy as np
import orjson

from glassvec.arrays import Array
from glassvec.columns import find_columns
from glassvec.errors import InputError
from glassvec.query.pair_table import read_pair_table
from glassvec.records import formats
from glassvec.records.codec import decode
from glassvec.records.fields import as_pmid, shown
from glassvec.records.files import read_records
from glassvec.records.record import Record
from glassvec.records.source import Lines, open_bytes

log = logging.getLogger(__name__)

T = TypeVar("T")
Form = tuple[str, ...]
TERMS: Form = "term1", "term2", "score"
SENTENCES: Form = "text1", "text2", "score"
TOPICS: Form = "topic", "pmid", "relevance"
AUTHORS: Form = "pmid1", "pmid2", "same_author"
ARTICLES: Form = "pmid", "title", "abstract"
MIN_HEADINGS = 6

_TABLES = TERMS, SENTENCES, TOPICS, AUTHORS
_UNJUDGED = {"", "-", "na", "n/a", "nan"}
_ANSWERS = {"yes": "1", "true": "1", "no": "0", "false": "0"}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d{1,2}$|\d{4,}$)|(?<=^0),")
"""Not the comma of 1,234, which may be either."""


@dataclass(frozen=True)
class Judged:
    """A table of pairs, each with a number."""

    file: Path
    pairs: list[tuple[str, str]]
    values: Array

    @property
    def name(self) -> str:
        return re.sub(r"(?i)(\.(tsv|csv|txt|gz|xz|bz2|zst))+$", "", self.file.name)


def find(paths: Iterable[Path], forms: Sequence[Form]) -> dict[Form, list[Path]]:
    """A folder may hold other files too. A file that is named must have one of the forms."""
    found: dict[Form, dict[Path, Path]] = {form: {} for form in forms}
    wanted = " or ".join(f"({', '.join(form)})" for form in forms)
    for path in paths:
        files = _files_under(path) if path.is_dir() else [path]
        kinds = {file: _form_of(file, is_named=file == path) for file in files}
        if not any(form in found for form in kinds.values()):
            raise InputError(f"{path}: found no header that names the columns {wanted}.")
        if others := [file.name for file, form in kinds.items() if form is None]:
            log.info("Passing over %s in %s", ", ".join(others), path)
        for file, form in kinds.items():
            if form in found:
                found[form].setdefault(file.resolve(), file)
    return {form: list(files.values()) for form, files in found.items()}


def read_judged(file: Path, form: Form) -> Judged:
    """A row with no value is one not judged yet."""
    table = read_pair_table(file)
    if not (columns := _columns(table.header, form)):
        raise InputError(f"{file}: the header must name the columns {', '.join(form)}.")
    pairs, values = [], []
    for one, other, value in ([row[column] for column in columns] for row in table.rows):
        if value.lower() not in _UNJUDGED:
            if not (one and other):
                raise InputError(f"{file}: the row {shown([one, other, value])} lacks its {form[bool(one)]}.")
            try:
                values.append(_number(value, is_flag=form == AUTHORS))
            except ValueError:
                need = "1 or 0" if form == AUTHORS else "a number such as 1234.5"
                row = f"{shown(one)} and {shown(other)}"
                raise InputError(f"{file}: the {form[2]} of {row} must be {need}, not {shown(value)}.") from None
            pairs.append((one, other))
    if len(set(values)) < 2:
        raise InputError(f"{file}: it takes rows that differ in their {form[2]}.")
    return Judged(file, pairs, np.array(values))


def read_articles(files: Iterable[Path]) -> dict[int, Record]:
    latest = {record.pmid: record for file in files for record in read_records(file)}
    return {pmid: record for pmid, record in latest.items() if not record.deleted}


def placed(judged: Judged, cells: Iterable[str], articles: dict[int, Record]) -> tuple[list[Record], Array]:
    """The articles that the cells name, and each cell's place among them."""
    pmids = _naming(judged.file, lambda: np.array([as_pmid(cell) for cell in cells]))
    distinct, places = np.unique(pmids, return_inverse=True)
    if missing := [pmid for pmid in distinct.tolist() if pmid not in articles]:
        raise InputError(
            f"{judged.file}: {len(missing):,} of its {len(distinct):,} articles are in no file that was given, "
            f"such as PMID {missing[0]}. Name the file that holds their texts too."
        )
    return [articles[pmid] for pmid in distinct.tolist()], places


def pools(judged: Judged, places: Array) -> list[dict[int, bool]]:
    """For each topic: whether each of its articles is relevant."""
    topics: dict[str, dict[int, bool]] = defaultdict(dict)
    for (topic, _), place, relevance in zip(judged.pairs, places.tolist(), judged.values.tolist(), strict=True):
        topics[topic][place] = relevance > 0
    return list(topics.values())


def read_indexed(file: Path) -> list[tuple[Record, frozenset[str]]]:
    """From JSON Lines: the articles whose `mesh` lists enough headings, with those."""
    latest = _naming(file, lambda: {record.pmid: (record, headings) for record, headings in _indexed(file)})
    return [entry for entry in latest.values() if len(entry[1]) >= MIN_HEADINGS]


def _indexed(file: Path) -> Iterator[tuple[Record, frozenset[str]]]:
    with open_bytes(file) as stream:
        lines = Lines(stream)
        try:
            for line in filter(None, map(str.strip, lines)):
                record, headings = decode(line), orjson.loads(line).get("mesh") or []
                if not (isinstance(headings, list) and all(isinstance(heading, str) for heading in headings)):
                    raise InputError("mesh must be a list of strings")
                yield record, frozenset(headings)
        except (InputError, orjson.JSONDecodeError) as error:
            raise InputError(f"line {lines.number:,}: {error}") from None


def _files_under(folder: Path) -> list[Path]:
    visible = (p for p in folder.rglob("*") if not any(part.startswith(".") for part in p.relative_to(folder).parts))
    return sorted(path for path in visible if path.is_file() and not path.name.lower().startswith("readme"))


def _form_of(file: Path, *, is_named: bool) -> Form | None:
    def sniff() -> Form | None:
        with open_bytes(file) as stream:
            start = stream.peek()
            if start.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise InputError("the text is not UTF-8; save the file as UTF-8")
            for line in start.decode(errors="replace").splitlines()[:50]:
                cells = re.split(r"[\t,;|]", line)
                if form := next((form for form in _TABLES if _columns(cells, form)), None):
                    return form
            try:
                records = formats.read(stream, need_pmid=True, need_abstracts=True)
                if not is_named:  # A list of words that holds "abstract" looks like a table of articles.
                    next(iter(records), None)
            except InputError:
                return None
            return ARTICLES

    if file.exists() and not file.is_file():
        raise InputError(f"{file}: a pipe cannot be read twice. Save it as a file.")
    return _naming(file, sniff)


def _naming(file: Path, read: Callable[[], T]) -> T:
    try:
        return read()
    except InputError as error:
        raise InputError(f"{file}: {error}.") from None


def _columns(header: list[str], form: Form) -> list[int] | None:
    found = find_columns(header, zip(form))
    return found if min(found) >= 0 else None


def _number(cell: str, *, is_flag: bool) -> float:
    text = _ANSWERS.get(cell.lower(), cell)
    number = float(_DECIMAL_COMMA.sub(".", text).replace("−", "-"))
    if not isfinite(number) or (is_flag and number not in (0, 1)):
        raise ValueError
    return number

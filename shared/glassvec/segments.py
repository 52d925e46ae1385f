"""Stored articles: their tokens, and the little else that a vector message needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glassvec.arrays import Array, from_planes, pack, starts_of, to_planes, unpack
from glassvec.records.record import Record
from glassvec.text import texts as text
from glassvec.text.strings import Strings

MIN_WORDS = 25
ELIGIBLE, NO_ABSTRACT, TOO_SHORT = range(3)
SEGMENT_ROWS = 3000
"""About 1 MB packed."""

_COLUMNS = {
    "rows": "i8",
    "pmids": "i8",
    "offsets": "i8",
    "years": "i2",
    "retracted": "?",
    "eligibility": "u1",
}


class SegmentName(NamedTuple):
    """A segment of one partition, with `size` articles among the rows `first:end`."""

    partition: int
    first: int
    end: int
    size: int

    @property
    def key(self) -> str:
        return f"{self.first}:{self.end}:{self.size}"


@dataclass(frozen=True)
class Segment:
    texts: text.Texts
    rows: Array
    """Each stored text has a row number in its partition. Row numbers ascend and are never reused."""
    pmids: Array
    offsets: Array
    """Where the record stands in its Kafka partition, or in the input of a batch."""
    years: Array
    """0 if unknown."""
    retracted: Array
    eligibility: Array

    @classmethod
    def from_records(cls, records: Sequence[Record], offsets: Sequence[int], first_row: int = 0) -> "Segment":
        texts = text.tokenize((record.title, record.abstract) for record in records)
        words = texts.word_counts()
        eligibility = np.select([words[:, 1] == 0, words.sum(axis=1) < MIN_WORDS], [NO_ABSTRACT, TOO_SHORT])
        columns = (
            range(first_row, first_row + len(records)),
            [record.pmid for record in records],
            offsets,
            [record.year or 0 for record in records],
            [record.retracted for record in records],
            eligibility,
        )
        return cls(texts, *map(np.array, columns, _COLUMNS.values()))

    @classmethod
    def concatenate(cls, parts: Sequence["Segment"]) -> "Segment":
        if len(parts) == 1:
            return parts[0]
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS)
        return cls(text.concatenate([part.texts for part in parts]), *columns)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, wanted: Array) -> "Segment":
        return Segment(self.texts.select(wanted), *(getattr(self, name)[wanted] for name in _COLUMNS))

    def name(self, partition: int) -> SegmentName:
        return SegmentName(partition, int(self.rows[0]), int(self.rows[-1]) + 1, len(self))

    def to_bytes(self) -> bytes:
        return pack(
            {
                "forms": self.texts.distinct.lines(),
                "tokens": to_planes(self.texts.tokens),
                "sizes": to_planes(np.diff(self.texts.spans)),
                **{name: getattr(self, name) for name in _COLUMNS},
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Segment":
        arrays = unpack(data)
        forms = Strings.from_lines(arrays["forms"])
        texts = text.Texts(forms, from_planes(arrays["tokens"]), starts_of(from_planes(arrays["sizes"])))
        return cls(texts, *(arrays[name] for name in _COLUMNS))

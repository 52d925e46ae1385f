"""What a subscriber receives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import orjson

from glassvec.client.stamp import Stamp
from glassvec.synonyms.pairs import Pair
from glassvec.vector import Vector


@dataclass(frozen=True, slots=True)
class VectorDeleted:
    """The article has no vector now. You may never have held one."""

    pmid: int


@dataclass(frozen=True, slots=True)
class PairWithdrawn:
    term1: str
    term2: str


@dataclass(frozen=True, slots=True)
class CaughtUp:
    """Everything is handled that was on this instance's partitions when it got them."""


Change = Vector | VectorDeleted | Pair | PairWithdrawn
Event = Change | CaughtUp


@dataclass(frozen=True, slots=True)
class Batch:
    """The last change of each article and pair, so the four lists can be applied in any order."""

    vectors: list[Vector]
    deleted: list[int]
    pairs: list[Pair]
    withdrawn: list[tuple[str, str]]
    stamp: Stamp
    """Where to go on once this batch is written."""
    caught_up: bool = False
    """As `CaughtUp`. Such a batch is empty."""

    @classmethod
    def of(cls, changes: Iterable[Change], stamp: Stamp) -> Self:
        articles: dict[int | None, Vector | VectorDeleted] = {}
        pairs: dict[tuple[str, str], Change] = {}
        for change in changes:
            if isinstance(change, Vector | VectorDeleted):
                articles[change.pmid] = change
            else:
                pairs[change.term1, change.term2] = change
        return cls(
            [change for change in articles.values() if isinstance(change, Vector)],
            [change.pmid for change in articles.values() if isinstance(change, VectorDeleted)],
            [change for change in pairs.values() if isinstance(change, Pair)],
            [terms for terms, change in pairs.items() if isinstance(change, PairWithdrawn)],
            stamp,
        )


def vector_change(key: bytes, value: bytes | None) -> Vector | VectorDeleted:
    return VectorDeleted(int(key)) if value is None else Vector.from_json(value)


def pair_change(key: bytes, value: bytes | None) -> Pair | PairWithdrawn:
    if value is None:
        return PairWithdrawn(*key.decode().split("|", 1))
    fields = orjson.loads(value)
    return Pair(*(fields[name] for name in Pair._fields))

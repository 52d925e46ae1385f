"""The messages that glassvec sends. Their JSON Schemas are in `schemas/`."""

from typing import Literal, NamedTuple, get_args

import orjson

from glassvec.deployment import Topic
from glassvec.errors import GlassvecError
from glassvec.synonyms.pairs import Pair

VectorKind = Literal["implicit", "search", "pvtopic"]
VECTOR_KINDS: tuple[VectorKind, ...] = get_args(VectorKind)
VECTOR_TOPICS: dict[VectorKind, Topic] = {
    "implicit": "vectors",
    "search": "vectors.search",
    "pvtopic": "vectors.pvtopic",
}

Reason = Literal["malformed", "superseded", "no_abstract", "too_short", "no_known_terms"]
EXPLANATIONS: dict[Reason, str] = {
    "superseded": "A later record of this PMID already stands.",
    "no_abstract": "An implicit vector needs an abstract.",
    "too_short": "An implicit vector needs 25 words of title and abstract.",
    "no_known_terms": "The model knows none of its words. It is tried again with each new model.",
}

FORWARDED = "glassvec-forwarded-from"
"""The header of a record that a worker moved to its own partition: `PARTITION:OFFSET` of the original."""


class Message(NamedTuple):
    topic: Topic
    key: bytes | None
    value: bytes | None
    """None is a tombstone."""
    partition: int = 0
    headers: list[tuple[str, bytes]] | None = None


def check_kind(kind: VectorKind) -> None:
    if kind not in VECTOR_KINDS:
        raise GlassvecError(f"There is no kind of vector {kind!r}. Choose from {', '.join(VECTOR_KINDS)}.")


def pmid_key(pmid: int) -> bytes:
    return b"%d" % pmid


def reject(
    reason: Reason, pmid: int | None, partition: int, offset: int, detail: str = "", kind: VectorKind | None = None
) -> Message:
    """`partition` and `offset` are the record's place in the records topic. With no `kind` it concerns them all."""
    value = {
        "pmid": pmid,
        "kind": kind,
        "reason": reason,
        "detail": detail or EXPLANATIONS[reason],
        "source": {"partition": partition, "offset": offset},
    }
    return Message("rejects", None if pmid is None else pmid_key(pmid), orjson.dumps(value), partition)


def pair_key(pair: Pair | tuple[str, str]) -> bytes:
    return f"{pair[0]}|{pair[1]}".encode()


def pair_value(pair: Pair, model: int, space: str) -> bytes:
    return orjson.dumps(pair._asdict() | {"model": model, "space": space})


def sweep_marker(year: int, partition: int) -> Message:
    """Says that NLM's baseline of this two-digit year is complete. Every partition gets one."""
    return Message("records", None, orjson.dumps({"baseline_complete": year}), partition)


def swept_year(value: bytes) -> int | None:
    """The year, if this message of the records topic is a sweep marker."""
    return _MARKERS.get(value) if len(value) < 32 else None


_MARKERS = {sweep_marker(year, 0).value: year for year in range(100)}

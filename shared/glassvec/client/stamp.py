"""Where a subscriber stands, with what it takes to tell whether it may go on from there."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson

from glassvec.deployment import Topic
from glassvec.errors import InputError

STAMP_FILE = "stamp.json"


@dataclass(frozen=True, slots=True)
class Position:
    """In one partition."""

    topic_id: str
    """Kafka's own id, which differs if the topic is made again."""
    offset: int
    """The next message to handle."""
    since: float
    """A Unix time. Kafka's countdown to dropping a tombstone that this subscriber needs began no earlier.

    It starts when reading does: the tombstone of a value that could still be read had not been compacted yet.
    """
    space: str | None = None
    """The id space of the vectors that the subscriber holds."""
    origin: str | None = None
    """Names the stamp that it started from."""

    @classmethod
    def of(cls, fields: Any) -> Self:
        if (offset := int(fields["offset"])) < 0:
            raise ValueError(offset)
        return cls(fields["topic_id"], offset, float(fields["since"]), fields["space"], fields["origin"])


def place_name(topic: Topic, partition: int) -> str:
    return f"{topic}:{partition}"


@dataclass(frozen=True)
class Stamp:
    """A position for each partition. An export has one, and so has every batch."""

    positions: dict[str, Position]
    """By `TOPIC:PARTITION`."""

    def to_json(self) -> str:
        return orjson.dumps(self, option=orjson.OPT_INDENT_2).decode()

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "This") -> Self:
        try:
            return cls({place: Position.of(fields) for place, fields in orjson.loads(text)["positions"].items()})
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{source} is not a stamp as glassvec writes it.") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From an export's folder, or from a file."""
        file = Path(path) / STAMP_FILE if Path(path).is_dir() else Path(path)
        if not file.exists():
            raise InputError(f"There is no {file}. Only an export of the running service's topics has a stamp.")
        return cls.from_json(file.read_bytes().decode("utf-8-sig", "replace"), str(file))

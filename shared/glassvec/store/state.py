"""The small JSON values that say where the partitions and the model stand. Anyone may read them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import orjson

from glassvec.store.connection import Store


@dataclass(frozen=True)
class State:
    owner: str = ""

    def to_bytes(self) -> bytes:
        return orjson.dumps(self)

    @classmethod
    def from_bytes(cls, data: bytes | None) -> Self:
        return cls(**orjson.loads(data)) if data else cls()


@dataclass(frozen=True)
class PartitionState(State):
    position: int = 0
    """The next offset to apply. This, not the consumer group's offset, is the truth."""
    rows: int = 0
    articles: int = 0
    changes: int = 0
    """Rows ever added or killed."""
    forwarded: dict[str, int] = field(default_factory=dict)
    """By partition, the offset of the last record that came from there."""
    baseline: int = 0
    """The year of the last complete NLM baseline."""
    sweep_row: int | None = None
    """Where the deletion of earlier years' records has got to, while it lasts."""
    kinds: list[str] = field(default_factory=list)
    """The kinds of vector that the owner sends."""
    trained: dict[str, str] = field(default_factory=dict)
    """By kind, the trained model that vectors were last sent with."""
    backlog_model: int = 0
    backlog_row: int | None = None
    """Where the search for vectors that `backlog_model` calls for has got to, while it lasts."""
    settled_model: int = 0
    """The last model whose search was finished. No vector lacks a term that was admitted by then."""
    reembed_row: int = 0

    def has_sent(self, model: int) -> bool:
        return self.backlog_model >= model and self.backlog_row is None


@dataclass(frozen=True)
class Cut:
    """The articles that a refresh works on. Which rows were live is among the generation's values."""

    generation: str
    changes: int
    rows: list[int]


@dataclass(frozen=True)
class Published(Cut):
    summary: dict[str, Any]
    time: float
    outdated_through: int
    """Vectors of models up to this one are sent again: they had seen too few of the articles."""

    @property
    def number(self) -> int:
        return int(self.summary["model"])


@dataclass(frozen=True)
class ModelState(State):
    published: Published | None = None
    pending: Cut | None = None
    """A refresh that has begun. It is finished before another starts."""
    answered: int = 0
    """The number of the last request for a refresh that was met."""
    labels: int = 0
    """How far the labels topic has been read, with its refused pairs withdrawn."""

    def changes(self, partitions: Sequence[PartitionState]) -> int:
        """A count that grows with every change of articles or labels. A cut notes it."""
        return sum(state.changes for state in partitions) + self.labels

    def changes_since_model(self, partitions: Sequence[PartitionState]) -> int:
        if self.published is None:  # Labels alone make no first model.
            return self.changes(partitions) - self.labels
        return self.changes(partitions) - self.published.changes

    @classmethod
    def from_bytes(cls, data: bytes | None) -> Self:
        values = orjson.loads(data) if data else asdict(cls())
        published, pending = values.pop("published"), values.pop("pending")
        return cls(**values, published=published and Published(**published), pending=pending and Cut(**pending))


def partition_key(store: Store, partition: int) -> str:
    return store.key("state", partition)


def model_key(store: Store) -> str:
    return store.key("state", "model")


def partition_states(store: Store) -> list[PartitionState]:
    keys = [partition_key(store, partition) for partition in range(store.origin().partitions)]
    return [PartitionState.from_bytes(data) for data in store.redis.mget(keys)]


def model_state(store: Store) -> ModelState:
    return ModelState.from_bytes(store.redis.get(model_key(store)))

"""One refresh, as its steps see it: what was cut, where values are kept, and how tasks run."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np
import orjson

from glassvec.arrays import Array, Arrays, pack, padded, to_lines, unpack
from glassvec.model.settings import ModelSettings
from glassvec.model.vocabulary import Vocabulary
from glassvec.segments import Segment, SegmentName

T = TypeVar("T")

TASKS = 12
"""A step is cut into about this many tasks, and into more on a large corpus."""
_SHARD_ROWS = range(3_000, 100_000)


class Blobs(Protocol):
    """Named byte strings in groups. Each is written once, or again with the same content."""

    def get(self, group: str, name: str) -> bytes: ...
    def put(self, group: str, name: str, data: bytes) -> None: ...
    def drop(self, group: str, names: Collection[str]) -> None: ...


def segments_group(partition: int) -> str:
    return f"segments:{partition}"


def kept_group(generation: str) -> str:
    """What a refresh leaves for its readers and for the next refresh."""
    return f"model:{generation}"


def scratch_group(generation: str) -> str:
    return f"scratch:{generation}"


@dataclass(frozen=True)
class Plan:
    """Everything that decides a refresh's result, so that any process can do or repeat any part of it."""

    generation: str
    """Names this refresh's values. It is never used twice, even if a model number is."""
    base: str | None
    """The generation that it starts from."""
    number: int
    space: str
    settings: ModelSettings
    articles: int
    segments: list[SegmentName]

    def to_bytes(self) -> bytes:
        return orjson.dumps(asdict(self) | {"settings": self.settings.to_json()}, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Plan":
        values = orjson.loads(data)
        segments = [SegmentName(*name) for name in values["segments"]]
        return cls(**values | {"settings": ModelSettings.from_json(values["settings"]), "segments": segments})


def pack_cut(live: Sequence[Array]) -> bytes:
    """A cut says which rows of each partition are live. It is kept under the name `cut`."""
    return pack({str(partition): np.packbits(rows) for partition, rows in enumerate(live)})


@dataclass(frozen=True)
class Articles:
    """A segment, with its rows that were live at the previous cut and those that are live at this one."""

    segment: Segment
    before: Array
    now: Array


class Job:
    def __init__(self, plan: Plan, blobs: Blobs) -> None:
        self.plan, self.settings, self._blobs = plan, plan.settings, blobs
        self._remembered: dict[object, Any] = {}
        self._lock = threading.RLock()

    def keep(self, name: str, arrays: Arrays) -> None:
        self._blobs.put(kept_group(self.plan.generation), name, pack(arrays))

    def kept(self, name: str) -> Arrays:
        return unpack(self.packed(name))

    def packed(self, name: str) -> bytes:
        return self._blobs.get(kept_group(self.plan.generation), name)

    def inherited(self, name: str) -> Arrays | None:
        """What the previous refresh kept under this name, or None if there was no previous refresh."""
        return unpack(self._blobs.get(kept_group(self.plan.base), name)) if self.plan.base else None

    def note(self, name: str, arrays: Arrays) -> None:
        """Store a value for this refresh only."""
        self._blobs.put(scratch_group(self.plan.generation), name, pack(arrays))

    def noted(self, name: str) -> Arrays:
        return unpack(self._blobs.get(scratch_group(self.plan.generation), name))

    def forget(self, names: Iterable[str]) -> None:
        """Notes of which a first refresh makes some for every article go as soon as they are used."""
        self._blobs.drop(scratch_group(self.plan.generation), list(names))

    def once(self, key: object, make: Callable[[], T]) -> T:
        """Share a value between the tasks that run in this process."""
        with self._lock:
            if key not in self._remembered:
                self._remembered[key] = make()
            value: T = self._remembered[key]
            return value

    def vocabulary(self, model: str, *, inherited: bool = False) -> Vocabulary:
        """The vocabulary of the `basic` or the `full` model."""

        def load() -> Vocabulary:
            arrays = (self.inherited if inherited else self.kept)(f"{model}/vocabulary")
            return Vocabulary(to_lines(arrays["terms"]) if arrays else [])

        return self.once(("vocabulary", model, inherited), load)

    @cached_property
    def shards(self) -> list[list[SegmentName]]:
        """The segments, in groups of one task's size."""
        rows = sum(name.size for name in self.plan.segments)
        limit = min(max(rows // TASKS, _SHARD_ROWS.start), _SHARD_ROWS.stop)
        return batches(self.plan.segments, [name.size for name in self.plan.segments], limit)

    def live_rows(self, *, inherited: bool = False) -> dict[int, Array]:
        def load() -> dict[int, Array]:
            cut = (self.inherited if inherited else self.kept)("cut") or {}
            return {int(partition): np.unpackbits(bits).view(bool) for partition, bits in cut.items()}

        return self.once(("cut", inherited), load)

    def articles(self, shard: int, *, only_changed: bool = False) -> Iterator[Articles]:
        """A shard's segments, or only those in which a row came or went since the previous cut."""
        for name in self.shards[shard]:
            before, now = (self._live(name, inherited) for inherited in (True, False))
            if (before != now if only_changed else before | now).any():
                segment = Segment.from_bytes(self._blobs.get(segments_group(name.partition), name.key))
                yield Articles(segment, before[segment.rows - name.first], now[segment.rows - name.first])

    def _live(self, name: SegmentName, inherited: bool) -> Array:
        rows = self.live_rows(inherited=inherited).get(name.partition, np.zeros(0, bool))
        return padded(rows[name.first : name.end], name.end - name.first)


def batches(items: Sequence[T], sizes: Sequence[int], limit: int) -> list[list[T]]:
    """Consecutive items whose sizes add up to no more than `limit`, unless one alone does."""
    groups: list[list[T]] = []
    room = 0
    for item, size in zip(items, sizes, strict=True):
        if size > room or not groups:
            groups.append([])
            room = limit
        groups[-1].append(item)
        room -= size
    return groups


Step = Callable[..., Arrays]
STEPS: dict[str, Step] = {}


def step(function: Step) -> Step:
    """Let any process run `function(job, task, *arguments)`. It must give the same result every time."""
    STEPS[function.__name__] = function
    return function


class Runner(Protocol):
    def __call__(self, step: Step, tasks: int, /, *arguments: str) -> Iterable[Arrays]:
        """The results of `step(job, task, *arguments)` for each task in `range(tasks)`, in that order.

        Two threads may call it at once.
        """


def describe(step: str, arguments: Sequence[str]) -> str:
    """As in `fold counters (basic)`."""
    return step.replace("_", " ") + "".join(f" ({argument})" for argument in arguments)

"""One connection of a subscriber: its partitions, and how far it has handled each."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from kafka import TopicPartition
from kafka.errors import (
    CommitFailedError,
    IllegalGenerationError,
    LogTruncationError,
    OffsetOutOfRangeError,
    RebalanceInProgressError,
    RetriableError,
    UnknownMemberIdError,
)

from glassvec.broker.topics import BrokerUnreachable
from glassvec.client.catalog import Catalog, newest_space
from glassvec.client.changes import Decoder
from glassvec.client.consumer import Consumer
from glassvec.client.errors import AwayTooLong, MustStartAgain
from glassvec.client.events import Change
from glassvec.client.groups import Group
from glassvec.client.stamp import Position, Stamp, place_name
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError

log = logging.getLogger("glassvec.subscriber")

_POLL_MS = 200
_CHECK_SECONDS = 5
_RETRY_SECONDS = 1
_DAY = 24 * 3600
_PASSING = (
    *(RetriableError, BrokerUnreachable),
    *(CommitFailedError, IllegalGenerationError, RebalanceInProgressError, UnknownMemberIdError),
)
"""An outage, or a change of the group's members. At worst, some events come again."""


class Session:
    """Call `poll`, count the changes that are done with in `handled`, call `settle`, and so on."""

    def __init__(
        self,
        deployment: Deployment,
        topics: Sequence[Topic],
        group: str | None,
        start: Stamp | None,
        space: str | None,
        options: Mapping[str, Any],
    ) -> None:
        """The vectors' topic, if any, comes first."""
        self._synonyms, self._start = deployment.topics()["synonyms"], start.positions if start else {}
        self._decoder = Decoder(self._synonyms, space, partial(newest_space, deployment, topics[0]))
        with ExitStack() as cleanup:
            self._catalog = catalog = cleanup.enter_context(closing(Catalog(deployment, topics)))
            self._facts, self._retentions = catalog.require(), catalog.retentions()
            self._names = {
                TopicPartition(name, partition): place_name(topic, partition)
                for name, topic in catalog.topics.items()
                for partition in range(self._facts[name].partitions)
            }
            if start and any(n not in self._start for p, n in self._names.items() if p.topic != self._synonyms):
                raise GlassvecError(f"The stamp does not cover {topics[0]}. Subscribe to the kind that it is of.")
            self._group = Group(deployment, group, catalog.admin) if group else None
            self._consumer = Consumer(deployment, list(self._names), group, options)
            cleanup.callback(self._consumer.close, autocommit=False, timeout_ms=5000)
            self._cleanup = cleanup.pop_all()
        self._assignment: list[TopicPartition] | None = None
        self._positions: dict[TopicPartition, Position] = {}
        self._goal: dict[TopicPartition, int] | None = None
        """The ends at which it has caught up. None once it has said so."""
        self._ends: dict[TopicPartition, int] = {}
        self._next_check = 0.0
        self._messages: list[Any] = []
        self._reached: dict[TopicPartition, int] = {}
        """The offsets after the last poll. They also pass what holds no message, like the end of a transaction."""
        self.handled = 0

    def poll(self, most: int) -> Iterator[Change]:
        """Each is decoded when it is asked for, which is much quicker than holding many."""
        try:
            with _outlasting("read from Kafka"):
                self._fetch(most)
                for message in self._messages:
                    space, change = self._decoder.space, self._decoder.decode(message)
                    if space != self._decoder.space:
                        self._keep_space()
                    yield change
                return
        except (OffsetOutOfRangeError, LogTruncationError) as error:
            raise MustStartAgain(f"Kafka no longer has the messages where this subscriber stopped ({error}).") from None
        self._assignment = None  # The consumer may be past messages that were not handed out.
        time.sleep(_RETRY_SECONDS)

    def settle(self) -> bool:
        """Commit what was handled. The rest of the last poll comes again. True when it has just caught up."""
        self._positions = self._after(self.handled)
        if self._is_stable():
            for place in {TopicPartition(m.topic, m.partition) for m in self._messages[self.handled :]}:
                self._consumer.seek(place, self._positions[place].offset)
        self._messages, self._reached, self.handled = [], {}, 0
        if self._group and self._is_stable():
            with _outlasting("commit, so some events may come again"):
                self._group.commit(self._consumer, self._positions)
                self._group.copy(self._positions, self._names)
        if not self._is_stable() or self._goal is None or self._behind(self._goal):
            return False
        self._goal = None
        return True

    def stamp(self, handled: int = 0) -> Stamp:
        """The positions after that many changes of the last poll."""
        return Stamp({self._names[place]: position for place, position in self._after(handled).items()})

    @property
    def lag(self) -> int | None:
        return self._behind(self._ends) if self._is_stable() else None

    def close(self) -> None:
        with self._cleanup:
            self.settle()
            if self._group and self._is_stable():
                with _outlasting("keep a copy of its position"):
                    self._group.copy(self._positions, self._names, now=True)

    def _fetch(self, most: int) -> None:
        if (assignment := self._consumer.own) is not None and assignment is not self._assignment:
            self._take(assignment)
        if time.monotonic() >= self._next_check:
            self._check()
        polled = self._consumer.poll(_POLL_MS, most)
        if not self._is_stable():
            return
        reached = {place: self._consumer.position(place, 1000) or at.offset for place, at in self._positions.items()}
        for place, offset in reached.items():
            self._check_absence(place, offset, polled.get(place))
        self._messages, self._reached = [message for some in polled.values() for message in some], reached

    def _take(self, assignment: list[TopicPartition]) -> None:
        """Find out where to start in each partition, and say so before anything is handed out."""
        self._check_topics()
        names = {place: self._names[place] for place in assignment}
        known = self._group.load(names) if self._group else self._positions
        (now, ends), starts = self._catalog.ends(assignment), self._catalog.starts(assignment)
        positions = {}
        for place, name in names.items():
            topic_id = self._facts[place.topic].id
            position = _chosen(known.get(place), self._start.get(name)) or Position(topic_id, starts[place], now)
            if position.topic_id != topic_id:
                raise _made_again(place.topic)
            if position.offset > ends[place]:
                raise MustStartAgain(f"Kafka has lost messages of {place.topic} that this subscriber handled.")
            if position.space:
                self._decoder.hold(position.space)
            positions[place] = position
        self._positions, self._goal, self._ends, self._next_check = positions, ends, ends, 0
        self._keep_space()
        for place, position in positions.items():
            self._consumer.seek(place, position.offset)
        self._consumer.resume(*assignment)
        self._assignment = assignment

    def _keep_space(self) -> None:
        for place, position in self._positions.items():
            if position.space != self._decoder.space and place.topic != self._synonyms:
                self._positions[place] = replace(position, space=self._decoder.space)
        if self._group:
            self._group.copy(self._positions, self._names)

    def _check(self) -> None:
        """A partition that is read to its end needs no tombstone from before now, however long it has been quiet."""
        self._check_topics()
        if self._is_stable():
            now, self._ends = self._catalog.ends(self._positions)
            for place, position in self._positions.items():
                if position.offset >= self._ends[place]:
                    self._positions[place] = replace(position, since=now)
        self._next_check = time.monotonic() + _CHECK_SECONDS

    def _check_topics(self) -> None:
        facts = self._catalog.describe()
        for name in (name for name in self._facts if facts.get(name) != self._facts[name]):
            raise _made_again(name)

    def _check_absence(self, place: TopicPartition, reached: int, messages: Sequence[Any] | None) -> None:
        """Compaction leaves no trace but gaps, which transactions leave too. So only the time can tell."""
        position = self._positions[place]
        since = position.since
        if messages and messages[0].offset == position.offset:  # Nothing that it has missed is older than this one.
            since = max(since, messages[0].timestamp / 1000)
        away, kept = time.time() - since, self._retentions[place.topic]
        if reached > position.offset and away > kept:
            raise AwayTooLong(
                f"This subscriber is {away / _DAY:.3g} days behind on {place.topic}, which keeps deletions for "
                f"{kept / _DAY:.3g} days, so it may have missed some."
            )

    def _after(self, handled: int) -> dict[TopicPartition, Position]:
        positions = dict(self._positions)
        for place, last in {(m.topic, m.partition): m for m in self._messages[:handled]}.items():
            since = max(positions[place].since, min(last.timestamp / 1000, time.time()))
            positions[place] = replace(positions[place], offset=last.offset + 1, since=since)
        unfinished = {(message.topic, message.partition) for message in self._messages[handled:]}
        for place, offset in self._reached.items():
            if offset > positions[place].offset and place not in unfinished:
                positions[place] = replace(positions[place], offset=offset)
        return positions

    def _behind(self, ends: Mapping[TopicPartition, int]) -> int:
        return sum(max(end - self._positions[place].offset, 0) for place, end in ends.items())

    def _is_stable(self) -> bool:
        return self._assignment is not None and self._assignment is self._consumer.own


def _chosen(known: Position | None, stamped: Position | None) -> Position | None:
    """A stamp applies once. Another stamp means that the store was loaded again."""
    if stamped is None:
        return known
    origin = f"{stamped.offset}@{stamped.since}"
    return known if known and known.origin == origin else replace(stamped, origin=origin)


def _made_again(topic: str) -> MustStartAgain:
    return MustStartAgain(f"The topic {topic} was deleted or replaced, and deletions may have been lost with it.")


@contextmanager
def _outlasting(task: str) -> Iterator[None]:
    try:
        yield
    except _PASSING as error:
        log.warning("The subscriber could not %s: %s", task, error)

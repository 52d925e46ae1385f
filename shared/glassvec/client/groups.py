"""Where a group's positions are kept.

Kafka's committed offsets are exact, but it drops them when the group has been idle for a week or their topic is
deleted, and the group then looks new. So a copy, at most an hour behind, is kept on the `subscribers` topic.
"""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

import orjson
from kafka import KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import CoordinatorNotAvailableError

from glassvec.broker.reading import last_values
from glassvec.broker.sending import Sender
from glassvec.client.stamp import Position
from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.messages import Message

_NOT_READY = "CoordinatorNotAvailableError", "CoordinatorLoadInProgressError", "NotCoordinatorError"
"""A Kafka on which no group has run yet, or one that has just started, answers so for a moment."""
_COORDINATOR_SECONDS = 30
_COPY_SECONDS = 3600


class Group:
    def __init__(self, deployment: Deployment, name: str, admin: KafkaAdminClient) -> None:
        self._deployment, self._name, self._admin = deployment, name, admin
        self._committed: dict[TopicPartition, Position] = {}
        self._copied: dict[TopicPartition, Position] = {}
        self._next_copy = 0.0

    def load(self, places: Mapping[TopicPartition, str]) -> dict[TopicPartition, Position]:
        """`places` gives each partition's name. Those that the group has never had are left out."""
        self._committed, self._copied = {}, {}
        offsets = self._admin.list_group_offsets(self._name)[self._name]
        offsets = {place: offsets[place] for place in places if place in offsets and offsets[place].offset >= 0}
        found = {place: _parsed(offset.metadata) for place, offset in offsets.items()}
        if not all(map(found.get, places)):
            copies = self._copies()
            found = {place: found.get(place) or _parsed(copies.get(self._key(name))) for place, name in places.items()}
        # An offset that an operator has set comes with no metadata, and stands.
        return {
            place: replace(position, offset=offsets[place].offset) if place in offsets else position
            for place, position in found.items()
            if position
        }

    def copy(
        self, positions: Mapping[TopicPartition, Position], names: Mapping[TopicPartition, str], *, now: bool = False
    ) -> None:
        """Unless `now`, only if a partition or an id space is new, or the last copy is old."""
        copied = self._copied
        is_new = any(place not in copied or copied[place].space != at.space for place, at in positions.items())
        if positions != copied and (now or is_new or time.monotonic() >= self._next_copy):
            self._send({self._key(names[place]): orjson.dumps(at) for place, at in positions.items()})
            self._copied, self._next_copy = dict(positions), time.monotonic() + _COPY_SECONDS

    def commit(self, consumer: KafkaConsumer, positions: Mapping[TopicPartition, Position]) -> None:
        changed = {place: at for place, at in positions.items() if self._committed.get(place) != at}
        offsets = {place: OffsetAndMetadata(at.offset, orjson.dumps(at).decode(), -1) for place, at in changed.items()}
        if offsets:
            consumer.commit(offsets, timeout_ms=10_000)
            self._committed |= changed

    def forget(self) -> None:
        deadline = time.monotonic() + _COORDINATOR_SECONDS
        while (answer := self._delete()) in _NOT_READY and time.monotonic() < deadline:
            time.sleep(0.2)
        if answer == "NonEmptyGroupError":
            raise GlassvecError(f"The group {self._name} has an instance, or had one seconds ago. Stop it first.")
        if answer not in ("OK", "GroupIdNotFoundError"):
            raise GlassvecError(f"Kafka did not delete the group {self._name}: {answer}.")
        self._send(dict.fromkeys(key for key in self._copies() if key.rpartition(b"|")[0] == self._name.encode()))

    def _delete(self) -> str:
        try:
            return str(self._admin.delete_groups([self._name])[self._name])
        except CoordinatorNotAvailableError as error:
            return type(error).__name__

    def _key(self, place: str) -> bytes:
        return f"{self._name}|{place}".encode()

    def _copies(self) -> dict[bytes, bytes]:
        return last_values(self._deployment, "subscribers")

    def _send(self, values: Mapping[bytes, bytes | None]) -> None:
        with closing(Sender(self._deployment)) as sender:
            sender.send(Message("subscribers", key, value) for key, value in values.items())


def _parsed(text: str | bytes | None) -> Position | None:
    try:
        return Position.of(orjson.loads(text or b""))
    except (ValueError, TypeError, KeyError):
        return None

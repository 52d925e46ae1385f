"""Every vector, deletion and synonym change, for a program that keeps its own copy."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from kafka.errors import KafkaError

from glassvec.client.catalog import Catalog
from glassvec.client.events import Batch, CaughtUp, Event
from glassvec.client.groups import Group
from glassvec.client.session import Session
from glassvec.client.settings import find_deployment
from glassvec.client.stamp import Stamp
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError
from glassvec.messages import VECTOR_TOPICS, VectorKind, check_kind

_EVENTS = 500
_TURN_SECONDS = 5
"""A slow loop goes back to Kafka this often, to commit and to stay in its group."""


class Subscriber:
    """Iterate over it for events, or over `batches()`. It is connected for as long as the loop runs.

    An event counts as handled when the loop asks for the next one. So the one in hand at an exception, a crash or
    a `break` comes again. `stop()` ends the loop after it.
    """

    def __init__(
        self,
        group: str | None = None,
        *,
        vectors: VectorKind | None = "search",
        synonyms: bool = True,
        start: Stamp | str | os.PathLike[str] | None = None,
        space: str | None = None,
        deployment: Deployment | None = None,
        consumer_options: Mapping[str, Any] | None = None,
    ) -> None:
        """
        group: Names the store that is being filled. Kafka remembers how far that got, and instances of one group
            share the work. With none, it reads everything and Kafka remembers nothing.
        start: A stamp, or the folder of an export, that the store was loaded from.
        space: The id space of the vectors in the store, if it can tell. That check holds even on another Kafka.
        deployment: By default what the `GLASSVEC_*` variables say, or else the local stack.
        consumer_options: Further settings of kafka-python's consumer.
        """
        if vectors is not None:
            check_kind(vectors)
        if group == "":
            raise GlassvecError("The group's name is empty. Give a name, or None to remember nothing.")
        self._topics: list[Topic] = [VECTOR_TOPICS[vectors]] if vectors else []
        if synonyms:
            self._topics.append("synonyms")
        if not self._topics:
            raise GlassvecError("Subscribe to vectors, to synonyms, or to both.")
        self._group, self._space, self._deployment, self._options = group, space, deployment, consumer_options or {}
        self._start = start if start is None or isinstance(start, Stamp) else Stamp.load(start)
        self._reached: Stamp | None = None
        """Without a group: where the last loop ended."""
        self._is_running = self._is_stopping = False
        self.lag: int | None = None
        """About how many messages this instance has still to handle. None while it has no partitions yet."""

    def __iter__(self) -> Iterator[Event]:
        with self._session() as session:
            while not self._is_stopping:
                deadline = time.monotonic() + _TURN_SECONDS
                for change in session.poll(_EVENTS):
                    yield change
                    session.handled += 1
                    if self._is_stopping or time.monotonic() > deadline:
                        break
                if self._settle(session):
                    yield CaughtUp()

    def batches(self, size: int = 1000) -> Iterator[Batch]:
        """What has arrived, up to `size` changes at a time. It does not wait for a batch to fill."""
        if size < 1:
            raise GlassvecError("A batch's size is at least 1.")
        with self._session() as session:
            while not self._is_stopping:
                if changes := list(session.poll(size)):
                    yield Batch.of(changes, session.stamp(len(changes)))
                    session.handled = len(changes)
                if self._settle(session):
                    yield Batch([], [], [], [], session.stamp(), caught_up=True)

    def stop(self) -> None:
        """End the loop once the event or batch in hand is handled. Any thread or signal handler may call it."""
        self._is_stopping = True

    def forget(self) -> None:
        """Make the group new, for a store that is empty. No instance of it may be running."""
        self._reached = None
        if self._group:
            deployment = find_deployment(self._deployment)
            with _as_ours(), closing(Catalog(deployment, [])) as catalog:
                Group(deployment, self._group, catalog.admin).forget()

    def _settle(self, session: Session) -> bool:
        caught_up, self.lag = session.settle(), session.lag
        return caught_up and not self._is_stopping

    @contextmanager
    def _session(self) -> Iterator[Session]:
        if self._is_running:
            raise GlassvecError("A loop over this subscriber is still open. Each loop needs a subscriber of its own.")
        deployment, start = find_deployment(self._deployment), self._reached or self._start
        with _as_ours():
            session = Session(deployment, self._topics, self._group, start, self._space, self._options)
            self._is_running = True
            try:
                yield session
            finally:
                self._is_running = self._is_stopping = False
                if not self._group and (stamp := session.stamp(session.handled)).positions:
                    self._reached = stamp
                if not sys.is_finalizing():  # By then the client's thread has stopped, and would never answer.
                    session.close()


@contextmanager
def _as_ours() -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise GlassvecError(f"Kafka: {error}") from error

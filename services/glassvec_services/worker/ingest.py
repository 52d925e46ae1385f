"""The ingest thread: keeps the assigned partitions, and gives each its records without a gap or a repeat."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property

from glassvec.broker.reading import Reader, Received
from glassvec.errors import GlassvecError
from glassvec.store.connection import RESTORE
from glassvec_services import metrics
from glassvec_services.servers import PASSING
from glassvec_services.service import Service
from glassvec_services.worker import chores
from glassvec_services.worker.inbox import BATCH_RECORDS, Inbox
from glassvec_services.worker.models import Models
from glassvec_services.worker.partition import Partition
from glassvec_services.worker.vectors import Kinds

_BATCH_BYTES = 8_000_000
_LOOK_SECONDS = 0.2
_AUDIT_SECONDS = 0.5
_DELIVERY_SECONDS = 2


class Ingest:
    def __init__(self, service: Service, inbox: Inbox, kinds: Kinds) -> None:
        self._service, self._inbox, self._kinds = service, inbox, kinds
        self._owned: dict[int, Partition] = {}
        self._not_before: dict[int, float] = {}
        self._models, self._has_taken_over = Models(service.store, kinds), False
        self._clients = ExitStack()
        self._ends: dict[int, int] = {}
        self._looked = self._audited = time.monotonic()

    @cached_property
    def _reader(self) -> Reader:
        """Made in the loop, which outlasts a broker that goes away just as the worker starts."""
        return self._clients.enter_context(closing(Reader(self._service.deployment, "records")))

    def run(self) -> None:
        try:
            while not self._service.stopping.is_set():
                try:
                    if not self._turn():
                        self._inbox.wait(_LOOK_SECONDS)
                except PASSING as error:
                    self._service.pause("ingest", self._service.troubles.report("The worker", error))
        finally:
            for number in list(self._owned):
                self._release(number)
            self._clients.close()

    def _turn(self) -> bool:
        """Do a little of whatever is due, new records first. Whether there was anything."""
        self._service.liveness.progress("ingest")
        now = time.monotonic()
        if now - self._looked > _LOOK_SECONDS:
            self._look()
            self._looked = now
        if now - self._audited > _AUDIT_SECONDS:
            self._audit()
            self._audited = now
            self._service.troubles.end("The worker")
        batch = self._inbox.take()
        if batch and (partition := self._owned.get(batch[0].partition)):
            with self._recovering(partition.number):
                self._apply(partition, batch)
        for number in list(self._owned):
            partition = self._owned[number] = self._owned.pop(number)  # The others come first next time.
            with self._recovering(number):
                has_worked = self._fetch_undelivered(partition) or chores.do_some(partition, self._models.current)
                self._service.troubles.end(f"Partition {number}")
                if has_worked:
                    return True
        return bool(batch)

    def _look(self) -> None:
        """Follow the group's assignment, and the published model."""
        assigned = self._inbox.assigned
        for number in self._owned.keys() - assigned:
            self._release(number)
        for number in self._not_before.keys() - assigned:
            del self._not_before[number]
            self._service.troubles.end(f"Partition {number}")
        for number in assigned - self._owned.keys():
            if time.monotonic() >= self._not_before.get(number, 0):
                with self._recovering(number):
                    self._owned[number] = Partition(self._service, number, self._kinds, self._reader)
                    self._audited, self._has_taken_over = -_AUDIT_SECONDS, True
        if self._service.facts.get("partitions") != sorted(self._owned):
            self._service.facts["partitions"] = sorted(self._owned)
            self._service.announce()
        self._models.follow(wait=self._has_taken_over)
        self._has_taken_over = False

    def _audit(self) -> None:
        """Notice, even with nothing to write, that a partition was taken or that Redis went back in time."""
        self._ends = self._reader.readable_ends()
        for number, partition in list(self._owned.items()):
            with self._recovering(number):
                partition.articles.fence.check()
                partition.reembedding = next(iter(self._service.control.reembeddings(number)), None)
                if (lag := self._ends[number] - partition.position) < 0:
                    raise GlassvecError(f"Kafka has lost records of partition {number} that Redis counts. {RESTORE}")
                metrics.LAG.labels(number).set(lag)
                self._inbox.positions[number] = partition.position

    def _apply(self, partition: Partition, batch: list[Received]) -> None:
        """Apply what follows the position. If Faust skipped anything, that is read from Kafka first."""
        run: list[Received] = []
        for message in batch:
            expected = run[-1].offset + 1 if run else partition.position
            if message.offset > expected:
                # Transaction markers leave gaps too, so one read covers the rest of the batch.
                self._ends[partition.number] = max(self._ends.get(partition.number, 0), batch[-1].offset + 1)
                partition.has_gap = True
                break
            if message.offset == expected:
                run.append(message)
        if run:
            partition.apply(run, run[-1].offset + 1, self._models.current)
            partition.applied = time.monotonic()

    def _fetch_undelivered(self, partition: Partition) -> bool:
        """Read one batch from Kafka directly, if there are records that Faust has passed or does not bring."""
        number, end = partition.number, self._ends.get(partition.number, 0)
        if partition.position >= end:
            partition.has_gap, partition.applied = False, time.monotonic()
            return False
        if not partition.has_gap and time.monotonic() - partition.applied < _DELIVERY_SECONDS:
            return False
        batch: list[Received] = []
        for messages in self._reader.read({number: partition.position}, {number: end}):
            batch += messages
            if len(batch) >= BATCH_RECORDS or sum(len(message.value or b"") for message in batch) > _BATCH_BYTES:
                end = batch[-1].offset + 1
                break
        partition.apply(batch, end, self._models.current)
        return True

    @contextmanager
    def _recovering(self, number: int) -> Iterator[None]:
        self._service.liveness.progress("ingest")
        try:
            yield
        except PASSING as error:
            metrics.RECOVERIES.inc()
            self._release(number)
            self._not_before[number] = time.monotonic() + self._service.troubles.report(f"Partition {number}", error)

    def _release(self, number: int) -> None:
        if partition := self._owned.pop(number, None):
            self._inbox.positions.pop(number, None)
            with suppress(*PASSING):
                partition.close()
            with suppress(KeyError):
                metrics.LAG.remove(str(number))

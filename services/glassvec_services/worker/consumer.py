"""Faust's consumer, changed where it has no setting."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aiokafka import TopicPartition  # type: ignore[import-untyped]
from aiokafka.consumer import fetcher  # type: ignore[import-untyped]
from aiokafka.errors import KafkaConnectionError, KafkaError  # type: ignore[import-untyped]
from faust.exceptions import ConsumerNotStarted
from faust.transport.drivers import aiokafka as driver

_START_TRIES = 60


class _Batches:
    """Hands out fetched batches, and remembers the last."""

    def __init__(self, records: Any) -> None:
        self._records, self.has_next = records, records.has_next

    def next_batch(self) -> Any:
        self.last = self._records.next_batch()
        return self.last


class _Fetched(fetcher.PartitionRecords):  # type: ignore[misc]
    def _unpack_records(self) -> Iterator[Any]:
        """Pass over a batch with a header whose name is not UTF-8. The ingest thread reads such gaps itself."""
        batches = self._records = _Batches(self._records)  # type: ignore[has-type]
        while batches.has_next():
            try:
                yield from super()._unpack_records()
            except UnicodeDecodeError:
                self.next_fetch_offset = batches.last.next_offset


fetcher.PartitionRecords = _Fetched


class _Thread(driver.AIOKafkaConsumerThread):
    async def on_start(self) -> None:
        """Faust outlasts an outage of the broker, but crashes if it starts during one."""
        for _ in range(_START_TRIES - 1):
            with suppress(KafkaConnectionError):
                return await super().on_start()
            await self._ensure_consumer().stop()
            await asyncio.sleep(1)
        return await super().on_start()

    def _create_worker_consumer(self, transport: Any) -> Any:
        # Faust does this only in its exactly-once mode. Without it aborted records would count.
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        return consumer


class Consumer(driver.Consumer):
    """Commits the positions that Redis holds, so that Kafka's own tools show the group's true lag.

    Faust would commit what was delivered, advance by only one transaction marker a commit while its list of
    offsets grows, and crash when a commit fails.
    """

    def __init__(self, *arguments: Any, positions: Mapping[int, int], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._positions, self._told = positions, dict[Any, int]()

    def _new_consumer_thread(self) -> Any:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, *arguments: Any, **options: Any) -> Any:
        """Make one event of each partition's fetched records, as Faust spends 0.1 ms on an event."""
        fetched = await super()._getmany(*arguments, **options)
        return {place: [replace(records[-1], value=records)] for place, records in fetched.items() if records}

    async def force_commit(self, *_: Any, **__: Any) -> bool:
        self._acked.clear()
        self._acked_index.clear()
        positions = dict(self._positions)
        with suppress(KafkaError, ConsumerNotStarted):  # The next commit makes up for it.
            ours = (place for place in self.assignment() if place.partition in positions)
            offsets = {TopicPartition(*place): positions[place.partition] for place in ours}
            if offsets and offsets != self._told:
                await self._thread.call_thread(self._thread._ensure_consumer().commit, offsets)
                self._told = offsets
        return True

    async def _add_gap(self, *_: Any, **__: Any) -> None:
        """Only Faust's own commits need the gaps."""

    def verify_event_path(self, *_: Any, **__: Any) -> None:
        """It only logs, from statistics that are not kept, and can raise during a rebalance."""

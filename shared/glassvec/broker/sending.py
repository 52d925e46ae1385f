"""Sending messages, and knowing that they arrived."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaConnectionError, KafkaTimeoutError
from kafka.net.compat import KafkaNetClient
from kafka.record.memory_records import MemoryRecordsBuilder

from glassvec.broker.batches import QUICK, USUAL, pack_as
from glassvec.broker.topics import packings, reaching
from glassvec.deployment import Deployment
from glassvec.messages import Message

_DELIVERY_SECONDS = 60


class _Client(KafkaNetClient):  # type: ignore[misc]
    def await_ready(self, *arguments: Any, **options: Any) -> bool:
        """The producer retries a transaction's request if this is false. If it raises, the request is dropped."""
        try:
            return bool(super().await_ready(*arguments, **options))
        except KafkaConnectionError:
            return False


class Sender:
    def __init__(self, deployment: Deployment, writer: str | None = None) -> None:
        """With `writer`, each `send` is a transaction, and every earlier sender of that name is shut out."""
        self._topics, self._transactional = deployment.topics(), writer is not None
        self._packings = packings(deployment) if writer else {}  # Vectors are sent only in transactions.
        with reaching(deployment):
            self._producer = KafkaProducer(
                **deployment.kafka_options(),
                transactional_id=writer and f"{self._topics['records']}-{writer}",
                compression_type="zstd",
                batch_size=USUAL.size,
                linger_ms=1000,  # Every send ends with a flush.
                delivery_timeout_ms=_DELIVERY_SECONDS * 1000,
                transaction_timeout_ms=2 * _DELIVERY_SECONDS * 1000,
                retry_backoff_ms=20,
                reconnect_backoff_max_ms=1000,
                bootstrap_timeout_ms=10_000,
                allow_auto_create_topics=False,
                metrics_enabled=False,
                kafka_client=_Client,
            )
        # No batch is larger than its topic accepts, and splitting one would need a future for each record.
        self._producer._sender._can_split = lambda *_: False
        try:
            if writer:
                self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def send(self, messages: Iterable[Message], *, in_bulk: bool = False) -> None:
        """Return once the broker has every message. After an error, close this sender and make another.

        Messages `in_bulk` are worth more time to compress.
        """
        chosen = {topic: one if in_bulk else one._replace(compression=QUICK) for topic, one in self._packings.items()}
        deliveries: list[Any] = []
        now = int(time.time() * 1000)
        for topic, key, value, partition, headers in messages:
            place = TopicPartition(self._topics[topic], partition)
            # The producer's own way, with checks and a future for each record, takes several times as long.
            if self._with_open_batch(place, MemoryRecordsBuilder.append, now, key, value, headers):
                continue  # It shares the fate of the batch's first record.
            if self._transactional and not deliveries:
                self._producer.begin_transaction()
            deliveries.append(self._producer.send(place.topic, value, key, headers, partition, now))
            self._with_open_batch(place, pack_as, chosen.get(topic, USUAL))
        if deliveries:
            self._producer.flush(_DELIVERY_SECONDS + 5)
            for delivery in deliveries:
                if not delivery.succeeded():
                    delivery.get(_DELIVERY_SECONDS)
            if self._transactional:
                self._commit()

    def close(self) -> None:
        """What is not delivered yet is dropped."""
        try:
            self._producer.close(timeout=0)
        except KafkaTimeoutError:  # With messages pending it gives up, and leaves its thread sending them.
            self._producer._sender.force_close()

    def _with_open_batch(self, place: TopicPartition, action: Callable[..., Any], *arguments: Any) -> Any:
        """Act on a partition's last batch, if one is waiting."""
        accumulator = self._producer._accumulator
        with accumulator._tp_lock(place):
            batches = accumulator._batches.get(place)
            return action(batches[-1].records, *arguments) if batches else None

    def _commit(self) -> None:
        """As `commit_transaction`, which would wait for ever."""
        result = self._producer._transaction_manager.begin_commit()
        self._producer._sender.wakeup()
        if not result.wait(_DELIVERY_SECONDS * 1000):
            raise KafkaTimeoutError(f"no answer to a commit in {_DELIVERY_SECONDS} s")

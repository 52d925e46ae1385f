"""Sending messages, and knowing that they arrived."""

import time
from collections.abc import Iterable
from typing import Any

from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaConnectionError, KafkaTimeoutError
from kafka.net.compat import KafkaNetClient

from glassvec.broker.topics import reaching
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
        with reaching(deployment):
            self._producer = KafkaProducer(
                **deployment.kafka_options(),
                transactional_id=writer and f"{self._topics['records']}-{writer}",
                compression_type="zstd",
                batch_size=500_000,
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
        # A batch is half of what a topic must accept, and splitting one would need a future for each record.
        self._producer._sender._can_split = lambda *_: False
        try:
            if writer:
                self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def send(self, messages: Iterable[Message]) -> None:
        """Return once the broker has every message. After an error, close this sender and make another."""
        deliveries: list[Any] = []
        now = int(time.time() * 1000)
        for topic, key, value, partition, headers in messages:
            if self._join_batch(TopicPartition(self._topics[topic], partition), now, key, value, headers):
                continue
            if self._transactional and not deliveries:
                self._producer.begin_transaction()
            deliveries.append(self._producer.send(self._topics[topic], value, key, headers, partition, now))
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

    def _join_batch(self, place: TopicPartition, *record: Any) -> bool:
        """Add a record to a batch that `send` has opened, if it fits. It shares the fate of the batch's first.

        The producer's own way, with checks and a future for each record, takes several times as long.
        """
        accumulator = self._producer._accumulator
        with accumulator._tp_lock(place):
            batches = accumulator._batches.get(place)
            return bool(batches and batches[-1].records.append(*record))

    def _commit(self) -> None:
        """As `commit_transaction`, which would wait for ever."""
        result = self._producer._transaction_manager.begin_commit()
        self._producer._sender.wakeup()
        if not result.wait(_DELIVERY_SECONDS * 1000):
            raise KafkaTimeoutError(f"no answer to a commit in {_DELIVERY_SECONDS} s")

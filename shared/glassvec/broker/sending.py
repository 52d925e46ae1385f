"""Sending messages, and knowing that they arrived."""

from collections.abc import Iterable
from typing import Any

from kafka import KafkaProducer

from glassvec.broker.topics import reaching
from glassvec.deployment import Deployment
from glassvec.messages import Message

_DELIVERY_SECONDS = 60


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
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )
        try:
            if writer:
                self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def send(self, messages: Iterable[Message]) -> None:
        """Return once the broker has every message. After an error, close this sender and make another."""
        deliveries: list[Any] = []
        for topic, key, value, partition, headers in messages:
            if self._transactional and not deliveries:
                self._producer.begin_transaction()
            deliveries.append(self._producer.send(self._topics[topic], value, key, headers, partition))
        if deliveries:
            self._producer.flush(2 * _DELIVERY_SECONDS)
            for delivery in deliveries:
                if not delivery.succeeded():
                    delivery.get(_DELIVERY_SECONDS)
            if self._transactional:
                self._producer.commit_transaction()

    def close(self) -> None:
        self._producer.close(timeout=0)

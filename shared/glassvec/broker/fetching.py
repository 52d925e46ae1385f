"""Fetching single records by their place, while someone waits."""

import time
from functools import cached_property

from kafka import KafkaConsumer, TopicPartition

from glassvec.broker.topics import BrokerUnreachable, reaching
from glassvec.deployment import Deployment

_PATIENCE_SECONDS = 3


class Fetcher:
    """It connects on first use, and is for one thread at a time."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._name = deployment, deployment.topics()["records"]

    def connect(self) -> None:
        self._consumer.end_offsets([TopicPartition(self._name, 0)], timeout_ms=_PATIENCE_SECONDS * 1000)

    def fetch(self, partition: int, offset: int) -> bytes:
        """The value at an offset that a worker has applied, and that is thus known to be committed."""
        consumer, place = self._consumer, TopicPartition(self._name, partition)
        consumer.assign([place])
        consumer.seek(place, offset)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            for message in consumer.poll(timeout_ms=50).get(place, ()):
                if message.offset == offset:
                    return bytes(message.value or b"")
        raise BrokerUnreachable(f"Kafka has not sent offset {offset} of {self._name}, partition {partition}.")

    def close(self) -> None:
        if "_consumer" in vars(self):
            self._consumer.close()

    @cached_property
    def _consumer(self) -> KafkaConsumer:
        with reaching(self._deployment):
            return KafkaConsumer(
                **self._deployment.kafka_options(),
                auto_offset_reset="none",
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                enable_incremental_fetch_sessions=False,
                max_partition_fetch_bytes=1,  # The broker then sends one batch, whatever its size.
                max_poll_records=1,
                fetch_max_wait_ms=0,  # A read ahead at the end of the log would hold up the next fetch.
                bootstrap_timeout_ms=_PATIENCE_SECONDS * 1000,
                reconnect_backoff_max_ms=1000,
                metrics_enabled=False,
            )

"""Reading committed messages by offset, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Protocol

from kafka import KafkaConsumer, TopicPartition

from glassvec.broker.topics import BrokerUnreachable, reaching
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError

_PATIENCE_SECONDS = 30


class Received(Protocol):
    """What kafka-python's and Faust's messages have in common."""

    partition: int
    offset: int
    timestamp: int
    """In milliseconds."""
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]] | None


class Reader:
    """Reads one topic. It is for one thread at a time."""

    def __init__(self, deployment: Deployment, topic: Topic, *, aborted: bool = False) -> None:
        """With `aborted` it also reads aborted transactions, as most clients do by default."""
        self._deployment, self._name = deployment, deployment.topics()[topic]
        self._consumer = self._connect("read_uncommitted" if aborted else "read_committed")
        self._uncommitted: KafkaConsumer | None = None
        if not (partitions := self._consumer.partitions_for_topic(self._name)):
            self.close()
            raise GlassvecError(f"There is no topic {self._name}. Start the service, or feed it, first.")
        self._partitions = [TopicPartition(self._name, partition) for partition in sorted(partitions)]

    def ends(self) -> dict[int, int]:
        """By partition, the offset after the last message written. Reading up to it awaits open transactions.

        A commit becomes visible a moment after its sender is told of it, so only this end is sure to cover it.
        """
        return self._ends(self._impatient())

    def was_written(self, topic: Topic, partition: int) -> bool:
        """Whether a partition, of any topic, has ever had a message."""
        place = TopicPartition(self._deployment.topics()[topic], partition)
        return bool(self._impatient().end_offsets([place])[place])

    def readable_ends(self) -> dict[int, int]:
        """By partition, the offset after the last message that can be read without waiting."""
        return self._ends(self._consumer)

    def is_whole(self) -> bool:
        """Whether no partition has lost its oldest messages."""
        return not any(self._consumer.beginning_offsets(self._partitions).values())

    def read(self, starts: Mapping[int, int], ends: Mapping[int, int] | None = None) -> Iterator[list[Received]]:
        """Lists of messages from `starts` up to `ends`, or without end. A list may be empty."""
        places = [self._partitions[p] for p, start in starts.items() if ends is None or start < ends[p]]
        if not places:
            return
        self._consumer.assign(places)
        self._consumer.resume(*places)
        for place in places:
            self._consumer.seek(place, starts[place.partition])
        reached, since = None, time.monotonic()
        while places:
            polled = self._consumer.poll(timeout_ms=50).values()
            yield [m for some in polled for m in some if ends is None or m.offset < ends[m.partition]]
            if ends is not None:
                positions = {place: self._consumer.position(place, 1000) or 0 for place in places}
                self._consumer.pause(*(place for place in places if positions[place] >= ends[place.partition]))
                places = [place for place in places if positions[place] < ends[place.partition]]
                if positions != reached:
                    reached, since = positions, time.monotonic()
                elif time.monotonic() - since > _PATIENCE_SECONDS:
                    raise BrokerUnreachable(f"Kafka has sent nothing of {self._name} for {_PATIENCE_SECONDS} s.")

    def close(self) -> None:
        for consumer in filter(None, (self._consumer, self._uncommitted)):
            consumer.close()

    def _impatient(self) -> KafkaConsumer:
        self._uncommitted = self._uncommitted or self._connect("read_uncommitted")
        return self._uncommitted

    def _ends(self, consumer: KafkaConsumer) -> dict[int, int]:
        ends = consumer.end_offsets(self._partitions)
        return {place.partition: ends[place] for place in self._partitions}

    def _connect(self, isolation: str) -> KafkaConsumer:
        with reaching(self._deployment):
            return KafkaConsumer(
                **self._deployment.kafka_options(),
                isolation_level=isolation,
                auto_offset_reset="earliest",
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                fetch_max_wait_ms=100,
                fetch_max_bytes=4_000_000,
                max_poll_records=2000,
                bootstrap_timeout_ms=10_000,
                reconnect_backoff_max_ms=1000,
                metrics_enabled=False,
            )


def last_values(deployment: Deployment, topic: Topic, *, aborted: bool = False) -> dict[bytes, bytes]:
    """What a subscriber of a compacted topic holds once it has read to the end."""
    values = {}
    with closing(Reader(deployment, topic, aborted=aborted)) as reader:
        ends = reader.ends()
        for messages in reader.read(dict.fromkeys(ends, 0), ends):
            values.update({message.key: message.value for message in messages})
    return {key: value for key, value in values.items() if key and value}

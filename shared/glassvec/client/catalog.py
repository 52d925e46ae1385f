"""What Kafka knows about the topics that a subscriber reads."""

import time
from collections.abc import Iterable
from contextlib import closing
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, OffsetSpec
from kafka.errors import UnknownTopicOrPartitionError, for_code

from glassvec.broker.reading import Reader
from glassvec.broker.topics import reaching
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError
from glassvec.vector import Vector

_RETENTION = "delete.retention.ms"


class TopicFacts(NamedTuple):
    id: str
    partitions: int


class Catalog:
    def __init__(self, deployment: Deployment, topics: Iterable[Topic]) -> None:
        self.topics = {deployment.topics()[topic]: topic for topic in topics}
        """By their names in Kafka."""
        with reaching(deployment):
            self.admin = KafkaAdminClient(
                **deployment.kafka_options(), bootstrap_timeout_ms=10_000, reconnect_backoff_max_ms=1000
            )

    def close(self) -> None:
        self.admin.close()

    def describe(self) -> dict[str, TopicFacts]:
        """Of those that exist."""
        found = {}
        for topic in self.admin.describe_topics(list(self.topics)):
            if not topic["error_code"]:
                found[topic["name"]] = TopicFacts(str(topic["topic_id"]), len(topic["partitions"]))
            elif (error := for_code(topic["error_code"])) is not UnknownTopicOrPartitionError:
                raise error(topic["name"])
        return found

    def require(self) -> dict[str, TopicFacts]:
        found = self.describe()
        for name in self.topics.keys() - found.keys():
            raise GlassvecError(f"There is no topic {name}. Start the service first, and check GLASSVEC_TOPIC_PREFIX.")
        return found

    def retentions(self) -> dict[str, float]:
        """For how many seconds each topic keeps a tombstone."""
        resources = [ConfigResource("TOPIC", name) for name in self.topics]
        found = self.admin.describe_configs(resources, config_filter="all")["topic"]
        for name in (name for name in self.topics if _RETENTION not in found[name]):
            raise GlassvecError(f"Kafka did not tell the settings of {name}. Allow this user DescribeConfigs on it.")
        return {name: int(found[name][_RETENTION]["value"]) / 1000 for name in self.topics}

    def starts(self, places: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        return self._offsets(places, OffsetSpec.EARLIEST)

    def ends(self, places: Iterable[TopicPartition]) -> tuple[float, dict[TopicPartition, int]]:
        """A time, and offsets that cover all that was written before it, open transactions too."""
        return time.time(), self._offsets(places, OffsetSpec.LATEST)

    def _offsets(self, places: Iterable[TopicPartition], which: OffsetSpec) -> dict[TopicPartition, int]:
        asked = dict.fromkeys(places, which)
        found = self.admin.list_partition_offsets(asked) if asked else {}
        return {place: found[place].offset for place in asked}


def newest_space(deployment: Deployment, topic: Topic) -> tuple[str | None, dict[int, int]]:
    """The id space of the last vector on a topic, and the ends of its partitions at that time."""
    last: dict[int, Any] = {}
    with closing(Reader(deployment, topic)) as reader:
        ends = reader.readable_ends()
        unread, step = ends, 16
        while unread:  # Backwards, past tombstones and gaps.
            starts = {partition: max(end - step, 0) for partition, end in unread.items()}
            for messages in reader.read(starts, unread):
                last.update((message.partition, message) for message in messages if message.value)
            unread = {partition: start for partition, start in starts.items() if start and partition not in last}
            step *= 8
    newest = max(last.values(), key=lambda message: message.timestamp, default=None)
    return newest and Vector.from_json(newest.value).space, ends

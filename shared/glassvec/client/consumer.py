"""kafka-python's consumer, set up so that it reads nothing until it is told where to start."""

from collections.abc import Mapping
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition

from glassvec.broker.topics import reaching
from glassvec.deployment import Deployment

_OPTIONS = {
    "isolation_level": "read_committed",
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "allow_auto_create_topics": False,
    "session_timeout_ms": 15_000,
    "heartbeat_interval_ms": 1000,
    "fetch_max_wait_ms": 200,
    "fetch_max_bytes": 8_000_000,
    "bootstrap_timeout_ms": 10_000,
    "reconnect_backoff_max_ms": 1000,
    "metrics_enabled": False,
}


class Consumer(KafkaConsumer, ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, deployment: Deployment, places: list[TopicPartition], group: str | None, options: Mapping[str, Any]
    ) -> None:
        """With a group it gets a share of `places`, which can change during any `poll`."""
        with reaching(deployment):
            super().__init__(**deployment.kafka_options() | _OPTIONS | dict(options), group_id=group)
        self.own: list[TopicPartition] | None = None
        """Its partitions, which come paused. A new list after each rebalance, and None during one."""
        if group is None:
            self.assign(places)
            self.on_partitions_assigned(places)
            return
        self.subscribe(topics := sorted({place.topic for place in places}), listener=self)
        for topic in topics:  # A leader that does not know them yet would give nobody anything.
            self.partitions_for_topic(topic)
        # A join that outlasts its poll can end unseen, which leaves a member with no partitions for good.
        join, patience = self._coordinator.ensure_active_group, 2 * self.config["max_poll_interval_ms"]
        self._coordinator.ensure_active_group = lambda timeout_ms: join(patience)

    def on_partitions_revoked(self, revoked: object) -> None:
        self.own = None

    def on_partitions_assigned(self, assigned: object) -> None:
        self.own = sorted(self.assignment())
        self.pause(*self.own)
        for place in self.own:
            self.seek(place, 0)

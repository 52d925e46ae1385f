"""Creating the topics with the settings that the promises rest on."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import (
    KafkaError,
    SaslAuthenticationFailedError,
    TopicAlreadyExistsError,
    UnsupportedSaslMechanismError,
    for_code,
)
from kafka.partitioner import murmur2

import glassvec.broker.metadata  # noqa: F401
from glassvec.broker.batches import LARGE, USUAL, Packing
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError
from glassvec.messages import VECTOR_TOPICS, pmid_key

_DEFAULT_PARTITIONS = 8
_NINETY_DAYS = str(90 * 24 * 3600 * 1000)
_COMPACTED = {"cleanup.policy": "compact", "delete.retention.ms": _NINETY_DAYS}
_CONFIGS: dict[Topic, dict[str, str]] = {
    # Compaction would keep a PMID's last message, which need not be its highest revision.
    "records": {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"},
    "rejects": {"cleanup.policy": "delete", "retention.ms": _NINETY_DAYS},
    "subscribers": _COMPACTED,
    **dict.fromkeys([*VECTOR_TOPICS.values(), "synonyms", "terms", "models", "labels", "ledger"], _COMPACTED),
}
_MESSAGE_BYTES = 1_000_000
"""No message is larger: a record's text, a word and a vector's length are all bounded."""
_PREFERRED: dict[Topic, dict[str, str]] = {
    # Kafka would read a growing topic through each time it doubles, though a backfill leaves little to remove.
    topic: {"max.message.bytes": str(packing.size), "min.compaction.lag.ms": str(24 * 3600 * 1000)}
    for topic, packing in LARGE.items()
}
"""They save disk and time. An existing topic may do without."""
_BY_PMID: set[Topic] = {"records", "rejects", *VECTOR_TOPICS.values()}


class RecordsTopic(NamedTuple):
    id: str
    """Kafka's own id, which differs if the topic is made again."""
    partitions: int


def home_of(pmid: int, partitions: int) -> int:
    """The partition that Kafka's default partitioner gives this PMID."""
    return int((murmur2(pmid_key(pmid)) & 0x7FFFFFFF) % partitions)


@contextmanager
def reaching(deployment: Deployment) -> Iterator[None]:
    """Around making a client, which is when it first connects."""
    try:
        yield
    except (SaslAuthenticationFailedError, UnsupportedSaslMechanismError) as error:
        raise GlassvecError(
            f"Kafka at {deployment.kafka} refused the login ({error}). Check the SASL user, password and mechanism."
        ) from None
    except KafkaError as error:
        raise BrokerUnreachable(
            f"Cannot connect to Kafka at {deployment.kafka} ({error}). "
            "Check that it is running, and the address, TLS and SASL settings."
        ) from None


class BrokerUnreachable(GlassvecError):
    pass


def ensure_topics(deployment: Deployment) -> RecordsTopic:
    """Create the topics that are missing, and refuse existing ones whose settings would lose data."""
    names = deployment.topics()
    with _admin(deployment) as admin:
        existing = set(admin.list_topics())
        wanted = deployment.partitions or _DEFAULT_PARTITIONS
        if names["records"] in existing:
            wanted = deployment.partitions or len(admin.describe_topics([names["records"]])[0]["partitions"])
        sizes = {name: wanted if topic in _BY_PMID else 1 for topic, name in names.items()}
        missing = {
            name: {
                "num_partitions": sizes[name],
                "replication_factor": deployment.replication or -1,
                "configs": _CONFIGS[topic] | {"max.message.bytes": str(2**20)} | _PREFERRED.get(topic, {}),
            }
            for topic, name in names.items()
            if name not in existing
        }
        if missing:
            for result in admin.create_topics(missing, raise_errors=False)["topics"]:
                if result["error_code"] and for_code(result["error_code"]) is not TopicAlreadyExistsError:
                    raise GlassvecError(f"Cannot create the topic {result['name']}: {result['error_message']}")
            admin.wait_for_topics(list(missing), timeout_ms=60_000)
        described = {topic["name"]: topic for topic in admin.describe_topics(list(sizes))}
        for name, size in sizes.items():
            if (found := len(described[name]["partitions"])) != size:
                raise GlassvecError(f"The topic {name} has {found} partitions, not {size}. That cannot change.")
        _check_settings(admin, {name: topic for topic, name in names.items() if name in existing})
        return RecordsTopic(str(described[names["records"]]["topic_id"]), wanted)


def packings(deployment: Deployment) -> dict[Topic, Packing]:
    """For the topics that gain from large batches: the largest that each accepts, whatever they hold."""
    topics = {deployment.topics()[topic]: topic for topic in LARGE}
    with _admin(deployment) as admin:
        limits = {topics[name]: int(found.get("max.message.bytes", 0)) for name, found in _settings(admin, topics)}
    return {t: LARGE[t]._replace(size=min(limit, LARGE[t].size)) for t, limit in limits.items() if limit > USUAL.size}


def _admin(deployment: Deployment) -> "closing[KafkaAdminClient]":
    with reaching(deployment):
        return closing(KafkaAdminClient(**deployment.kafka_options(), bootstrap_timeout_ms=10_000))


def _settings(admin: KafkaAdminClient, names: Iterable[str]) -> list[tuple[str, dict[str, str]]]:
    """A missing topic has none."""
    resources = [ConfigResource("TOPIC", name) for name in names]
    found = admin.describe_configs(resources, config_filter="all")["topic"] if resources else {}
    return [(name, {key: config["value"] for key, config in configs.items()}) for name, configs in found.items()]


def _check_settings(admin: KafkaAdminClient, topics: dict[str, Topic]) -> None:
    for name, configs in _settings(admin, topics):
        if int(limit := configs["max.message.bytes"]) < _MESSAGE_BYTES:
            raise GlassvecError(
                f"The topic {name} has max.message.bytes={limit}, so one message could hold up a partition. "
                f"Set it to at least {_MESSAGE_BYTES}."
            )
        for setting, value in _CONFIGS[topics[name]].items() if topics[name] != "rejects" else ():
            given = configs[setting]
            if int(given) < int(value) if setting == "delete.retention.ms" else given != value:
                raise GlassvecError(
                    f"The topic {name} has {setting}={given}, under which it would lose messages. Set it to {value}."
                )

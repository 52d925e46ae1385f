"""The catalogue of metrics. Every label has few values, and `docs/prometheus.md` is generated from this file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from itertools import product
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from prometheus_client import (
    PROCESS_COLLECTOR,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
)
from prometheus_client.metrics import MetricWrapperBase
from prometheus_client.metrics_core import GaugeMetricFamily

from glassvec.messages import VECTOR_KINDS, Reason

disable_created_metrics()  # type: ignore[no-untyped-call]

M = TypeVar("M", bound=MetricWrapperBase)
Role = Literal["feed", "worker", "refresher", "api"]
Obstacle = Literal["gap", "approval", "workers", "source", "file", "servers"]
Labels = Mapping[str, Sequence[str]]
"""For each label its values, or nothing where they depend on the deployment."""


class Entry(NamedTuple):
    roles: tuple[Role, ...]
    metric: MetricWrapperBase
    labels: Labels


CATALOGUE: list[Entry] = []


def _of(*roles: Role, kind: type[M], name: str, text: str, labels: Labels, **options: Any) -> M:
    """Known series start at 0, because Prometheus sees no increase in a counter's first value."""
    metric = kind(f"glassvec_{name}", text, list(labels), **options)
    for values in product(*labels.values()) if labels else ():
        metric.labels(*values)
    CATALOGUE.append(Entry(roles, metric, labels))
    return metric


def _counter(role: Role, name: str, text: str, **labels: Sequence[str]) -> Counter:
    return _of(role, kind=Counter, name=name, text=text, labels=labels)


def _gauge(role: Role, name: str, text: str, **labels: Sequence[str]) -> Gauge:
    return _of(role, kind=Gauge, name=name, text=text, labels=labels)


def _histogram(role: Role, name: str, text: str, buckets: Sequence[float], **labels: Sequence[str]) -> Histogram:
    return _of(role, kind=Histogram, name=name, text=text, labels=labels, buckets=buckets)


FED = _counter("feed", "fed_records", "Records that the feed sent and Kafka confirmed.")
FED_FILES = _counter("feed", "fed_files", "Files that the feed sent whole.")
FEED_FAILURES = _counter(
    "feed", "feed_failures", "Attempts of the follower that failed.", cause=("source", "file", "servers")
)
FEED_WAITING = _gauge(
    "feed", "feed_waiting", "1 while the follower is held up, by what holds it.", cause=get_args(Obstacle)
)

RECORDS = _counter(
    "worker",
    "records",
    "Records applied, by what they did.",
    outcome=("new", "revised", "deleted", "unchanged", "superseded", "malformed", "forwarded", "swept"),
)
REJECTS = _counter("worker", "rejects", "Messages sent to the rejects topic.", reason=get_args(Reason))
VECTORS = _counter(
    "worker",
    "vectors",
    "Vectors sent, by their kind and by what called for them.",
    kind=VECTOR_KINDS,
    cause=("record", "backlog", "reembed"),
)
TOMBSTONES = _counter("worker", "tombstones", "Vectors withdrawn from subscribers.", kind=VECTOR_KINDS)
LAG = _gauge("worker", "lag_messages", "Offsets not applied yet, of the partitions that it owns.", partition=())
FEED_TO_VECTOR = _histogram(
    "worker",
    "feed_to_vector_seconds",
    "From a record's timestamp in Kafka to the delivery of its vector. Vectors of the backlog are left out.",
    (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800),
)
WORD_TOKENS = _counter("worker", "word_tokens", "Word tokens of new articles that met a model, without stop words.")
UNKNOWN_WORD_TOKENS = _counter("worker", "unknown_word_tokens", "Those of them that the model does not know.")

REFRESHES = _counter("refresher", "refreshes", "Attempts at a refresh.", outcome=("published", "interrupted"))
STEP_SECONDS = _histogram(
    "refresher", "refresh_step_seconds", "Duration of each step of a refresh.", (1, 10, 60, 600, 3600), step=()
)
SYNONYM_CHANGES = _counter(
    "refresher", "synonym_changes", "Synonym messages sent.", change=("added", "rescored", "withdrawn")
)

TASKS = _of(
    "worker", "refresher", kind=Counter, name="refresh_tasks", text="Refresh tasks computed.", labels={"step": ()}
)
TASK_SECONDS = _of(
    "worker",
    "refresher",
    kind=Counter,
    name="refresh_task_cpu_seconds",
    text="CPU time of refresh tasks.",
    labels={"step": ()},
)
RECOVERIES = _of(
    "worker",
    "refresher",
    kind=Counter,
    name="recoveries",
    text="Times that work began again from Redis after an error.",
    labels={},
)

API_SECONDS = _histogram(
    "api",
    "api_request_seconds",
    "Duration of requests, by the route's template, the method and the class of the status, as in 2xx.",
    (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    route=(),
    method=(),
    status=(),
)
BUILD = _of(
    *get_args(Role),
    kind=Gauge,
    name="build_info",
    text="1, with what this process runs.",
    labels={"role": (), "version": ()},
)


def registry(role: Role) -> CollectorRegistry:
    """What a process of this role serves of itself."""
    BUILD.labels(role, version("glassvec")).set(1)
    served = CollectorRegistry()
    for collector in (PROCESS_COLLECTOR, *(entry.metric for entry in CATALOGUE if role in entry.roles)):
        served.register(collector)
    return served


class Reading(NamedTuple):
    """A gauge of the whole deployment. Every service reads it at each scrape, so it outlives any one of them."""

    name: str
    text: str
    read: Callable[[Any], Any]
    """From what `glassvec status --json` prints: a number, numbers by label, or None."""
    label: str | None = None


def _model(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda facts: facts["model"] and read(facts["model"])


def _feed(name: str) -> Callable[[Any], Any]:
    return lambda facts: facts["feed"] and facts["feed"][name]


def _by_role(read: Callable[[list[Any]], float]) -> Callable[[Any], Any]:
    roles = "feed", "worker", "refresher"
    return lambda facts: {role: read([s for s in facts["services"] if s["role"] == role]) for role in roles}


DEPENDENCIES = Reading("dependency_up", "1 if this process got an answer from the server.", dict, "server")
END_OFFSETS = Reading(
    "partition_end_offset", "The end of each partition of the records topic.", dict, label="partition"
)
STATE = (
    Reading(
        "partition_applied_offset",
        "How far each partition is applied. Its lag is the rest.",
        lambda facts: dict(enumerate(facts["positions"])),
        "partition",
    ),
    Reading("articles", "Live articles.", lambda facts: facts["articles"]),
    Reading("backlog_rows", "Stored rows still to be looked at for vectors.", lambda facts: facts["backlog_rows"]),
    Reading("feed_files_due", "Files that NLM lists and the follower has yet to send.", _feed("files_due")),
    Reading("feed_newest_file_timestamp_seconds", "When the follower last sent a file.", _feed("newest_time")),
    Reading("feed_listed_timestamp_seconds", "When the follower last listed its source.", _feed("listed_time")),
    Reading("model_number", "The number of the published model.", _model(lambda model: model["model"])),
    Reading("model_published_timestamp_seconds", "When it was published.", _model(lambda model: model["time"])),
    Reading(
        "model_items",
        "What it holds: articles, terms, pairs and synonyms.",
        _model(lambda model: {name: model[name] for name in ("articles", "terms", "pairs", "synonyms")}),
        "of",
    ),
    Reading(
        "model_drift_ratio",
        "How far term vectors moved from the model before: the mean of 1 - cosine over a sample.",
        _model(lambda model: model.get("drift")),
    ),
    Reading("model_pending_changes", "Changes that it lacks.", lambda facts: facts["changes_since_model"]),
    Reading("refresh_attempts", "Attempts begun since it was published.", lambda facts: facts["refresh_attempts"]),
    Reading("refresh_held", "1 after `glassvec refresh --hold`.", lambda facts: facts["held"]),
    Reading("services", "Running processes.", _by_role(len), "role"),
    Reading(
        "failing_seconds",
        "The longest that a running process has kept failing.",
        _by_role(lambda services: max((s.get("failing_seconds", 0) for s in services), default=0)),
        "role",
    ),
    Reading("redis_used_bytes", "Redis's memory.", lambda facts: facts["redis_bytes"]),
    Reading("redis_limit_bytes", "Its maxmemory, or else its machine's.", lambda facts: facts["redis_limit_bytes"]),
)


def gauges(readings: Iterable[Reading], facts: Any) -> Iterable[GaugeMetricFamily]:
    """What is not known yet has no series: a 0 would read as a model from 1970."""
    for name, text, read, label in readings:
        if (value := read(facts)) is not None:
            family = GaugeMetricFamily(f"glassvec_{name}", text, labels=[label] if label else [])
            for key, number in value.items() if label else [(None, value)]:
                family.add_metric([str(key)] if label else [], number)
            yield family

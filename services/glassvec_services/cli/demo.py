"""`glassvec demo`: two real NLM files through the whole service, seen from a subscriber."""

import os
import tempfile
import textwrap
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
from kafka import KafkaAdminClient

from glassvec.broker.reading import Reader
from glassvec.broker.topics import home_of
from glassvec.deployment import Deployment, Topic
from glassvec.messages import pmid_key
from glassvec.records.codec import decode
from glassvec.records.samples import demo_files
from glassvec.store.connection import Store
from glassvec_services.cli.feeding import feed_files
from glassvec_services.cli.options import WORKER, RefresherOptions, Servers
from glassvec_services.cli.run import DEFAULT_WORKERS, start_services
from glassvec_services.cli.terminal import progress, say
from glassvec_services.operations import Operator
from glassvec_services.supervisor import supervising

_SHOWN = 12
_NEVER = 1e9
_SUBSCRIBED: tuple[Topic, ...] = "vectors", "vectors.search", "synonyms", "models", "rejects"


def run_demo(servers: Servers) -> None:
    files, started = demo_files(), time.monotonic()
    os.environ.setdefault("GLASSVEC_LOG", "warning")
    with _throwaway_service(servers) as deployment, closing(Operator(deployment, progress)) as operator:
        subscriber = _Subscriber(deployment)
        for file, title in zip(files, ("The first file", "That week's update"), strict=True):
            say(f"Streaming {file.name}")
            begun = time.monotonic()
            records = feed_files(deployment, [file])
            operator.catch_up()
            applied = time.monotonic()
            operator.refresh()
            refreshed = time.monotonic()
            week = subscriber.read_new_messages()
            print(f"\n{title}: {file.name}")
            _show(
                "Records",
                f"{records:,} applied in {applied - begun:.1f} s ({records / (applied - begun):,.0f} a second)",
            )
            _show_counts(week, refreshed - applied, refreshed - begun)
        _show_changes(week, deployment)
    print(f"\nIn all {time.monotonic() - started:.0f} s. To keep a service running: glassvec up FILE...")
    print("Data: Courtesy of the U.S. National Library of Medicine. These files are from 2020 and 2021, not current.")


@contextmanager
def _throwaway_service(servers: Servers) -> Iterator[Deployment]:
    """The demo never touches a user's articles: it has a stack of its own, or topics and keys of its own."""
    deployment = servers.configured
    with ExitStack() as cleanup:
        home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="glassvec-demo-")))
        if deployment.kafka or deployment.redis:
            name = f"glassvec-demo-{uuid.uuid4().hex[:8]}"
            deployment = replace(deployment, topic_prefix=name, topic_names="", key_prefix=name)
            os.environ.pop("GLASSVEC_TOPIC_NAMES", None)
            cleanup.callback(_remove, deployment)
        supervisor = cleanup.enter_context(supervising(deployment, home, say))
        start_services(supervisor, DEFAULT_WORKERS, RefresherOptions(refresh_every=_NEVER), WORKER)
        yield supervisor.deployment


def _remove(deployment: Deployment) -> None:
    with (
        closing(Store(deployment)) as store,
        closing(KafkaAdminClient(**deployment.kafka_options())) as admin,
    ):
        store.erase()
        admin.delete_topics(list(deployment.topics().values()), raise_errors=False)


Week = dict[Topic, list[tuple[bytes | None, bytes | None]]]


class _Subscriber:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._positions: dict[Topic, dict[int, int]] = {topic: {} for topic in _SUBSCRIBED}

    def read_new_messages(self) -> Week:
        week: Week = {}
        for topic, positions in self._positions.items():
            with closing(Reader(self._deployment, topic)) as reader:
                ends = reader.ends()
                batches = reader.read(dict.fromkeys(ends, 0) | positions, ends)
                week[topic] = [(message.key, message.value) for batch in batches for message in batch]
                positions.update(ends)
        return week


def _values(week: Week, topic: Topic) -> list[dict[str, Any]]:
    return [orjson.loads(value) for _, value in week[topic] if value]


def _show(label: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14), flush=True)


def _show_counts(week: Week, refreshing: float, whole: float) -> None:
    model = _values(week, "models")[-1]
    implicit, search = (sum(value is not None for _, value in week[topic]) for topic in _SUBSCRIBED[:2])
    reasons = Counter(f"{reject['reason']} ({reject['kind'] or 'any kind'})" for reject in _values(week, "rejects"))
    counts = "{articles:,} articles, {terms:,} terms, {pairs:,} co-occurring pairs".format(**model)
    _show(f"Model {model['model']}", f"{counts}; published and its backlog sent in {refreshing:.1f} s")
    tombstones = len(week["vectors"]) + len(week["vectors.search"]) - implicit - search
    _show(
        "Received",
        f"{implicit:,} implicit and {search:,} search vectors ({(implicit + search) / whole:,.0f} a second overall), "
        f"and {tombstones:,} tombstones",
    )
    _show("Synonyms", "{synonyms_added:,} pairs added, {synonyms_withdrawn:,} withdrawn".format(**model))
    _show("No vector", ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common()))


def _show_changes(week: Week, deployment: Deployment) -> None:
    model = _values(week, "models")[-1]
    entered = model["commonest_entered"]
    print("\nWhat the update brought")
    _show("New terms", f"{model['terms_entered']:,}, the commonest being {', '.join(entered[:_SHOWN])}")

    # Of the articles about the commonest new term, one with many new terms among its strongest dimensions.
    mark = orjson.dumps(entered[0])
    vectors = (orjson.loads(value) for value in dict(week["vectors"]).values() if value and mark in value)
    vector = max(vectors, key=lambda v: (sum(term in entered for term in v["terms"][:_SHOWN]), v["pmid"]))
    pairs = [pair for pair in _values(week, "synonyms") if {pair["term1"], pair["term2"]} & set(entered)]
    shown = (pairs + _values(week, "synonyms"))[: _SHOWN // 2]
    _show("New pairs", ", ".join("{term1} = {term2} ({probability})".format(**pair) for pair in shown))
    _show("An article", f"PMID {vector['pmid']}: {_title(deployment, vector['pmid'])}")
    _show_vector("Implicit", "the terms that its terms go with", vector)
    search = dict(week["vectors.search"])[pmid_key(vector["pmid"])]
    _show_vector("Search", "of unit length, for dot products with a query's", orjson.loads(search or b""))


def _show_vector(label: str, meaning: str, vector: dict[str, Any]) -> None:
    _show(label, f"{meaning}; the strongest of {len(vector['terms'])} dimensions")
    for term, weight in list(zip(vector["terms"], vector["weights"], strict=True))[:_SHOWN]:
        print(f"{'':14}{term:<34}{weight:8.3f}  {'#' * round(30 * weight / vector['weights'][0])}")


def _title(deployment: Deployment, pmid: int) -> str:
    with closing(Reader(deployment, "records")) as reader:
        ends = reader.ends()
        batches = reader.read({home_of(pmid, len(ends)): 0}, ends)
        values = [message.value for batch in batches for message in batch if message.key == pmid_key(pmid)]
    return decode(values[-1] or b"").title

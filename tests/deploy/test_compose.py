"""One deployment, from empty to stopped. The tests run in order, and each goes on from the last."""

import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import httpx
import orjson
import pytest
import yaml

from glassvec_services.local import kafka_server
from tests.support import cluster
from tests.support.cluster import json_lines
from tests.support.compose import ROOT, NativeCompose, run
from tests.support.corpora import make_records
from tests.support.mirror import Mirror

ROLES = "worker", "refresher", "feed", "api"
HTTP = httpx.Client(trust_env=False, timeout=30, headers={"Connection": "close"})
# Its clock jumps past a turn's limit as it hangs, and SIGUSR1 stands for the watchdog's minute.
_HANGING_WORKER = """
import signal, threading, time
from glassvec_services import cli, faults, health, service
skipped = []
def hang(moment):
    if moment == "partition taken":
        skipped.append(health.TURN_SECONDS)
        threading.Event().wait()
health.Liveness.__init__.__defaults__ = (lambda: time.monotonic() + sum(skipped),)
signal.signal(signal.SIGUSR1, lambda *_: setattr(service, "_HUNG_SECONDS", 0))
faults.observers.append(hang)
cli.main()
"""


@pytest.fixture(scope="module")
def nlm(tmp_path_factory):
    with closing(Mirror(tmp_path_factory.mktemp("nlm"))) as mirror:
        yield mirror


@pytest.fixture(scope="module")
def stack(tools, tmp_path_factory, nlm):
    settings = {"GLASSVEC_SOURCE": nlm.url, "GLASSVEC_POLL_EVERY": 1, "GLASSVEC_REFRESH_EVERY": 1}
    with closing(NativeCompose(tools, tmp_path_factory.mktemp("compose"), settings)) as stack:
        stack.start("kafka")
        stack.build_image()
        secrets = stack.create("secrets")
        secrets.exec(*secrets.service["entrypoint"])
        eventually(stack.start("redis").is_healthy)
        eventually(lambda: kafka_server.answers(int(stack.here("9092"))), 180)
        for role in (*ROLES, "refresher"):
            stack.start(role)
        stack.start("prometheus")
        yield stack


def eventually(condition, seconds=90):
    """Less often than usual, as most conditions here cost a scrape or a query."""
    return cluster.eventually(lambda: condition() or time.sleep(0.5), seconds)


def named(stack, *names):
    return [container for container in stack.containers if container.name in names]


def get(container, path):
    return HTTP.get(f"http://{container.address}{path}")


def answers(container, path, status=200):
    assert container.child.alive(), container.log.read_text()
    try:
        return get(container, path).status_code == status
    except httpx.TransportError:
        return False


def query(stack, expression):
    url, expression = (
        f"http://{stack.here('127.0.0.1:9090')}/api/v1/query",
        expression.replace("$__rate_interval", "5m"),
    )
    answer = HTTP.get(url, params={"query": expression}).json()
    assert answer["status"] == "success", (expression, answer)
    return [float(series["value"][1]) for series in answer["data"]["result"] if series["value"][1] != "NaN"]


def status(stack, *options):
    return named(stack, "api")[0].exec("glassvec", "status", *options)


def test_an_empty_deployment_is_healthy_with_its_standby_refresher_and_alarms_nobody(stack):
    for container in named(stack, *ROLES):
        eventually(lambda c=container: answers(c, "/readyz"), 240)
        assert container.is_healthy()
    eventually(lambda: query(stack, "sum(up)") == [5])
    assert query(stack, 'ALERTS{alertstate="firing"}') == []
    shown = status(stack)
    assert shown.startswith("state      empty") and shown.count("standing by") == 1


def test_the_passwords_are_needed_and_survive_a_second_start(stack):
    def passwords():
        return {file: file.read_text() for file in stack.folder.glob("secrets/*/*")}

    before, (secrets,) = passwords(), named(stack, "secrets")
    secrets.exec(*secrets.service["entrypoint"])
    assert passwords() == before
    assert len({word for text in before.values() for word in re.findall("[0-9a-f]{48}", text)}) == 3
    assert "NOAUTH" in named(stack, "redis")[0].exec("redis-cli", "-p", "6379", "ping")


def test_every_query_of_the_dashboard_and_the_rules_returns_data(stack, nlm):
    (api,) = named(stack, "api")
    nlm.publish("baseline/pubmed26n0001.xml.gz", make_records(300, seed=0))
    for model in (1, 2):
        eventually(lambda m=model: query(stack, f"max(glassvec_model_number) >= {m}"), 300)
        if model == 1:
            nlm.publish("updatefiles/pubmed26n0002.xml.gz", make_records(30, seed=1, first_pmid=301))

    panels = orjson.loads((ROOT / "deploy/grafana/dashboards/glassvec.json").read_bytes())["panels"]
    (group,) = yaml.safe_load((ROOT / "deploy/prometheus/rules.yml").read_text())["groups"]
    queries = {target["expr"] for panel in panels for target in panel.get("targets", ())}
    queries |= {rule.get("record") or f"count({rule['expr']}) or vector(0)" for rule in group["rules"]}
    # A quiet alert returns nothing, and `or vector(0)` always something. So each series that they read is asked for.
    everything = " ".join([*queries, *(rule["expr"] for rule in group["rules"])])
    queries |= set(re.findall(r"[\w:]*glassvec_[\w:]+(?:\{.*?\})?", everything))

    def all_have_data():
        assert get(api, "/v1/status").status_code == 200
        queries.difference_update([each for each in queries if query(stack, each)])
        return not queries

    try:
        eventually(all_have_data, 40)
    finally:
        print("Without data:", *queries, sep="\n")
    assert 0 < query(stack, "max(glassvec_model_drift_ratio)")[0] < 1


def test_promtool_finds_no_fault_in_any_service_s_metrics(stack, promtool):
    for container in named(stack, *ROLES):
        run(promtool, "check", "metrics", input=get(container, "/metrics").text)


def test_status_says_that_the_data_is_current(stack):
    eventually(lambda: query(stack, "max(glassvec_backlog_rows) + max(glassvec_model_pending_changes) == 0"))
    facts = orjson.loads(status(stack, "--json"))
    assert (facts["state"], facts["articles"], facts["feed"]["newest_file"]) == ("current", 330, "pubmed26n0002")


def test_an_outage_of_kafka_fails_readiness_and_not_liveness(stack):
    (kafka,), (worker,) = named(stack, "kafka"), named(stack, "worker")
    os.kill(kafka.child.pid, signal.SIGSTOP)
    try:
        with ThreadPoolExecutor() as pool:  # Each waits 3 s for Kafka.
            unready, page = pool.map(partial(get, worker), ["/readyz", "/metrics"])
        assert unready.status_code == 503 and "Kafka" in unready.text
        assert all(answers(container, "/healthz") for container in named(stack, *ROLES))
        assert 'glassvec_dependency_up{server="kafka"} 0.0' in page.text and "glassvec_articles 330.0" in page.text
    finally:
        os.kill(kafka.child.pid, signal.SIGCONT)
    eventually(worker.is_healthy)


def test_with_worker_and_follower_stopped_the_lag_and_the_age_of_the_data_are_still_seen(stack, nlm):
    (worker,), (feed,) = named(stack, "worker"), named(stack, "feed")
    worker.child.stop()
    nlm.publish("updatefiles/pubmed26n0003.xml.gz", make_records(20, seed=2, first_pmid=331))
    eventually(lambda: query(stack, "deployment:glassvec_lag:sum") == [20])
    feed.child.stop()
    assert (worker.child.returncode, feed.child.returncode) == (0, 0)
    eventually(lambda: query(stack, "sum(up)") == [3])
    assert query(stack, "glassvec_feed_newest_file_timestamp_seconds")
    assert status(stack).startswith("state      stalled: records are left to apply, and no worker is running")


def test_a_hung_worker_fails_liveness_and_then_ends(stack):
    worker = stack.create("worker")
    worker.env |= dict(line.split("=", 1) for line in (stack.folder / "secrets/glassvec/env").read_text().split())
    worker.start("/opt/glassvec/venv/bin/python", "-c", _HANGING_WORKER, "worker")
    eventually(lambda: answers(worker, "/healthz", 503), 120)
    os.kill(worker.child.pid, signal.SIGUSR1)
    eventually(lambda: not worker.child.alive())
    last = json_lines(worker.log.read_text())[-1]
    assert worker.child.returncode == 1 and "No progress" in last["message"] and "partition.py" in str(last["stacks"])


def test_the_logs_are_json_and_hold_no_password(stack):
    passwords = re.findall("[0-9a-f]{48}", (stack.folder / "secrets/glassvec/env").read_text())
    for container in named(stack, *ROLES):
        assert {line["service"] for line in json_lines(container.log.read_text())} == {container.name}
    assert not [word for word in passwords for c in named(stack, *ROLES) if word in c.log.read_text()]
    assert "The baseline of 2026 (files to send: 1) needs about" in named(stack, "feed")[0].log.read_text()

"""`glassvec up` with nothing configured, as a newcomer runs it."""

import os
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace

import httpx
import orjson
import psutil

from glassvec.broker.labels import as_message
from glassvec.broker.reading import last_values
from glassvec.broker.sending import Sender
from glassvec.broker.topics import home_of
from glassvec.judging.labels import Label
from glassvec.messages import Message
from glassvec.query.live_articles import LiveArticles
from glassvec.records.codec import encode
from glassvec.records.record import Record
from glassvec.store.connection import Store
from glassvec.store.control import Control
from glassvec_services.cli.options import Servers
from tests.support.cluster import eventually, glassvec, json_lines
from tests.support.corpora import make_records
from tests.support.nlm import write_nlm_xml


@contextmanager
def up(env, *arguments):
    command = [sys.executable, "-m", "glassvec_services", "up", "--workers", "1", *arguments]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("ready")
            with httpx.Client(base_url=re.search(r"http://\S+", line)[0], timeout=60, trust_env=False) as api:
                yield process, api
        finally:
            process.kill()


def test_up_restarts_what_dies_keeps_its_data_and_leaves_nothing_behind(tmp_path):
    env = os.environ | {"GLASSVEC_HOME": str(tmp_path / "home"), "GLASSVEC_PARTITIONS": "2"}
    records = make_records(500, seed=2)
    write_nlm_xml(tmp_path / "first.xml.gz", records[:400])
    write_nlm_xml(tmp_path / "second.xml.gz", records[400:])

    def pids(role):
        with closing(Store(Servers(home=tmp_path / "home").running())) as store:
            return {facts["pid"] for facts in Control(store).services() if facts["role"] == role}

    with up(env, tmp_path / "first.xml.gz") as (process, api):
        assert eventually(lambda: api.get("/v1/status").json()["model"])["articles"] == 400
        (refresher,), (first_api,) = pids("refresher"), pids("api")
        assert psutil.Process(refresher).nice() == min(psutil.Process(first_api).nice() + 5, 19)
        os.kill(refresher, signal.SIGKILL)
        os.kill(first_api, signal.SIGKILL)
        eventually(lambda: pids("refresher") - {refresher})
        eventually(lambda: api.get("/healthz").is_success)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert_all_end(family)
    assert "glassvec up" in glassvec("status", env=env, check=False).stderr

    with up(env, tmp_path / "first.xml.gz") as (process, api):
        eventually(lambda: api.get("/v1/status").json()["model"])
        glassvec("feed", tmp_path / "second.xml.gz", env=env)
        glassvec("refresh", env=env)
        facts = orjson.loads(glassvec("status", "--json", env=env).stdout)
        assert facts["model"].items() >= {"model": 2, "articles": 500}.items()
        assert str(api.base_url).rstrip("/") in [service.get("url") for service in facts["services"]]
        vectors = json_lines(glassvec("tail", "vectors", "--from-start", "--until-end", env=env).stdout)
        assert len(glassvec("tail", "records", "--from-start", "--until-end", env=env).stdout.splitlines()) == 500
        assert {line["value"]["pmid"] for line in vectors} == {record.pmid for record in records}
        family = psutil.Process(process.pid).children(recursive=True)
        check_api(api, Servers(home=tmp_path / "home").running(), records, env, family)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert_all_end(family)


def check_api(api, deployment, records, env, family):
    """It has moved to the second model, follows revisions and labels, and outlasts its servers."""
    eventually(lambda: api.get("/v1/status").json()["model"]["model"] == 2)
    assert api.get("/v1/status").json()["stream"].items() >= {"state": "current", "articles": 500}.items()
    assert "glassvec_model_number 2" in api.get("/metrics").text
    sent = [(pmid, value) for pmid, value in last_values(deployment, "vectors").items() if b'"model":2' in value]
    assert sent
    for pmid, value in sent[::5]:
        assert api.get(f"/v1/articles/{int(pmid)}/vector?kind=implicit").content == value

    revised, pair = replace(records[0], title="Revised"), orjson.loads(last_values(deployment, "synonyms").popitem()[1])

    def is_synonym():
        found = api.get("/v1/synonyms", params={"q": pair["term1"]}).json()["synonyms"]
        return pair["term2"] in [entry["term2"] for entry in found]

    assert is_synonym()
    with closing(Sender(deployment)) as sender:
        sender.send([as_message(Label(pair["term1"], pair["term2"], "no"))])
        assert not is_synonym()
        astray = (revised, Record(2, deleted=True))
        sender.send(Message("records", None, encode(record), 1 - home_of(record.pmid, 2)) for record in astray)
    eventually(lambda: api.get("/v1/articles/1").json()["title"] == "Revised")
    eventually(lambda: api.get("/v1/articles/2").status_code == 410)
    assert api.get("/v1/articles/501").json()["error"]["code"] == "unknown_pmid"
    printed = orjson.loads(glassvec("compare", "PMID: 1", 31, "--json", env=env).stdout)
    assert api.post("/v1/compare", json={"a": 1, "b": 31}).json().items() >= printed.items()
    with closing(LiveArticles(deployment)) as articles:
        whole, some = ([pmid for part in articles.sample(most) for pmid in part.pmids] for most in (500, 50))
    assert sorted(whole) == [1, *range(3, 501)] and 25 < len(some) <= 50

    servers = [process for process in family if process.name() in ("java", "redis-server")]
    before = api.get("/v1/related?q=trial").json()
    try:
        for server in servers:
            server.suspend()
        assert api.get("/v1/related?q=trial").json() == before and not is_synonym()
        assert len(servers) == 2 and api.get("/readyz").is_success
    finally:
        for server in servers:
            server.resume()
    assert api.get("/v1/articles/3").json()["abstract"] == records[2].abstract


def assert_all_end(processes):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert len(processes) >= 4
    eventually(lambda: not any(map(runs, processes)), 10)

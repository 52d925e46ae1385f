"""`glassvec up` with nothing configured, as a newcomer runs it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import orjson
import psutil

from tests.support.cluster import eventually, glassvec, json_lines
from tests.support.corpora import make_records
from tests.support.nlm import write_nlm_xml


@contextmanager
def up(env, *arguments):
    command = [sys.executable, "-m", "glassvec_services", "up", "--workers", "1", *arguments]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("ready")
            yield process
        finally:
            process.kill()


def test_up_restarts_what_dies_keeps_its_data_and_leaves_nothing_behind(tmp_path):
    env = os.environ | {"GLASSVEC_HOME": str(tmp_path / "home"), "GLASSVEC_PARTITIONS": "2"}
    records = make_records(500, seed=2)
    write_nlm_xml(tmp_path / "first.xml.gz", records[:400])
    write_nlm_xml(tmp_path / "second.xml.gz", records[400:])

    def status():
        return orjson.loads(glassvec("status", "--json", env=env).stdout)

    def pids(role):
        return {facts["pid"] for facts in status()["services"] if facts["role"] == role}

    with up(env, tmp_path / "first.xml.gz") as process:
        assert eventually(lambda: status()["model"])["articles"] == 400
        (refresher,) = pids("refresher")
        os.kill(refresher, signal.SIGKILL)
        eventually(lambda: pids("refresher") - {refresher})
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert_all_end(family)
    assert "glassvec up" in glassvec("status", env=env, check=False).stderr

    with up(env, tmp_path / "first.xml.gz") as process:
        glassvec("feed", tmp_path / "second.xml.gz", env=env)
        glassvec("refresh", env=env)
        assert status()["model"].items() >= {"model": 2, "articles": 500}.items()
        vectors = json_lines(glassvec("tail", "vectors", "--from-start", "--until-end", env=env).stdout)
        assert len(glassvec("tail", "records", "--from-start", "--until-end", env=env).stdout.splitlines()) == 500
        assert {line["value"]["pmid"] for line in vectors} == {record.pmid for record in records}
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert_all_end(family)


def assert_all_end(processes):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert len(processes) >= 4
    eventually(lambda: not any(map(runs, processes)), 10)

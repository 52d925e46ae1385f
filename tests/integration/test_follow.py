"""`feed --follow` against a mirror on loopback. The tests share one service, and each adds to its history."""

import gzip
import os
import signal
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.resources import files
from itertools import count, pairwise

import httpx
import jsonschema
import orjson
import pytest

from glassvec.broker.reading import Reader
from glassvec.errors import GlassvecError
from glassvec.records.record import Record
from glassvec.store.state import partition_states
from glassvec_services.feed.ledger import Ledger
from glassvec_services.feed.plan import NlmFile
from glassvec_services.local.child import Child
from glassvec_services.operations import start_over
from tests.support.cluster import Cluster, eventually
from tests.support.corpora import make_records
from tests.support.mirror import Answer, Mirror

PASSWORD = "s3cret"
MAX_LAG = 50
DYING_IN_MID_FILE = """
import os, signal
from glassvec_services import cli, faults
from glassvec_services.feed import files
files._UNCONFIRMED_RECORDS = 10
faults.observers.append(lambda moment: moment == "records fed" and os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


class Followed:
    """A service that follows a mirror, and what the mirror has published."""

    def __init__(self, cluster, mirror, ledger):
        self.cluster, self.mirror, self.ledger = cluster, mirror, ledger
        self.downloads = cluster.folder / "downloads"
        self.downloads.mkdir()
        source = mirror.url.replace("://", f"://ann:{PASSWORD}@")
        self.env = {"GLASSVEC_SOURCE": source, "GLASSVEC_POLL_EVERY": "0.1", "TMPDIR": str(self.downloads)}
        self.last, self.articles, self._pmids = NlmFile(20, 0), {}, count(1, 1000)

    def start(self, *arguments):
        arguments += "--max-lag", MAX_LAG
        return self.cluster.start("feed", "--follow", *arguments, module="glassvec_services", env=self.env)

    @contextmanager
    def without_follower(self):
        self.follower.stop()
        assert self.follower.returncode == 0
        try:
            yield
        finally:
            self.follower.start()

    def new_records(self, size):
        first = next(self._pmids)
        return make_records(size, seed=first, first_pmid=first)

    def new_year(self):
        self.last = NlmFile(self.last.year + 1, 0)
        return self.last.year

    def reserve(self, folder="updatefiles"):
        self.last = self.last._replace(number=self.last.number + 1)
        return f"{folder}/{self.last}.xml.gz"

    def publish(self, records, path=None):
        path = path or self.reserve()
        self.mirror.publish(path, records)
        self.cluster.fed.append([replace(record, nlm_file=str(file_of(path))) for record in records])
        self.articles |= {record.pmid: record for record in records}
        return path

    def has_sent(self, path):
        return file_of(path) in self.history().sent

    def history(self):
        self.ledger.read()
        return self.ledger.history()

    def says(self, text):
        """Wait until a follower says this, and return its facts."""
        running = self.cluster.services
        return eventually(lambda: [f for f in running("feed") if text in f"{f.get('step')} {f.get('error')}"])[0]

    def written(self, topic):
        with closing(Reader(self.cluster.deployment, topic)) as reader:
            return sum(reader.ends().values())

    def expect_sweep(self, year, lacking):
        eventually(lambda: self.history().swept == year)
        self.cluster.fed.append([Record(pmid, deleted=True) for pmid in lacking])
        for pmid in lacking:
            del self.articles[pmid]

    def check(self):
        self.cluster.refresh()
        self.cluster.check()


def file_of(path):
    return NlmFile.named(path.split("/")[1].removesuffix(".xml.gz"))


@pytest.fixture(scope="module")
def nlm(servers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("follow")
    with (
        closing(Mirror(folder / "mirror")) as mirror,
        closing(Cluster(servers, folder, partitions=2)) as cluster,
        closing(Ledger(cluster.deployment)) as ledger,
    ):
        nlm = Followed(cluster, mirror, ledger)
        for folder in ("baseline", "baseline", "updatefiles"):
            nlm.publish(nlm.new_records(100), nlm.reserve(folder))
        nlm.worker, nlm.follower = cluster.start("worker"), nlm.start()
        cluster.start("refresher")
        nlm.expect_sweep(20, [])
        yield nlm


def test_files_are_sent_once_and_in_order(nlm):
    assert not nlm.says(f"Waiting for a file after {nlm.last} at {nlm.mirror.url}.")["feeding"]
    first_year = [r.path for r in nlm.mirror.requests if r.path.endswith(".gz")][:3]
    assert list(map(file_of, first_year)) == [(20, 1), (20, 2), (20, 3)]
    assert [len(nlm.mirror.times(path)) for path in first_year] == [1, 1, 1]


def test_failures_are_retried_with_longer_pauses_and_nothing_bad_is_sent(nlm):
    before, path = nlm.written("records"), nlm.reserve()
    cut, unmeasured = Answer(share=0.9), Answer(share=0.9, states_length=False)
    nlm.mirror.answers[path] = [Answer(429, headers=(("Retry-After", "1"),)), cut, Answer(503), unmeasured]
    nlm.publish(nlm.new_records(20), path)
    eventually(lambda: nlm.has_sent(path))
    pauses = [later - earlier for earlier, later in pairwise(nlm.mirror.times(path))]
    assert all(pause >= least for pause, least in zip(pauses, [1, 0.2, 0.4, 0.8], strict=True))

    path = nlm.reserve()
    nlm.mirror.answers["updatefiles/"] = [Answer(body=b"<html>Down for maintenance</html>")]
    nlm.mirror.answers[f"{path}.md5"] = [Answer(404), Answer(body=b"0" * 32)]
    nlm.publish(nlm.new_records(20), path)
    eventually(lambda: nlm.has_sent(path))
    assert nlm.written("records") == before + 40
    assert "does not match its MD5" in nlm.follower.log.read_text()


def test_it_waits_at_a_gap_and_says_so(nlm):
    late, later = nlm.reserve(), nlm.publish(nlm.new_records(5))
    facts = nlm.says(f"lacks {file_of(late)}")
    assert not facts["feeding"]
    assert 'glassvec_feed_waiting{cause="gap"} 1.0' in httpx.get(facts["metrics"], trust_env=False).text
    assert f"lacks {file_of(late)}" in nlm.follower.log.read_text()
    assert not nlm.mirror.times(later)
    nlm.publish(nlm.new_records(5), late)
    eventually(lambda: nlm.has_sent(late) and nlm.has_sent(later))


def test_a_file_that_cannot_be_read_holds_up_the_rest_until_it_is_skipped(nlm):
    broken = nlm.reserve()
    nlm.mirror.publish(broken, gzip.compress(b"<PubmedArticleSet><PubmedArticle>"))
    later = nlm.publish(nlm.new_records(5))
    assert not nlm.says(f"{file_of(broken)} matches its MD5 but cannot be read")["feeding"]
    eventually(lambda: len(nlm.mirror.times(f"{broken}.md5")) > 2)
    assert (len(nlm.mirror.times(broken)), nlm.has_sent(later)) == (1, False)
    nlm.cluster.run("feed", "--skip-file", file_of(broken))
    eventually(lambda: nlm.has_sent(later))
    assert not nlm.has_sent(broken)


def test_after_a_kill_in_mid_file_two_followers_resume_and_share_the_work(nlm):
    with nlm.without_follower():
        before, asked = nlm.written("records"), len(nlm.mirror.requests)
        paths = [nlm.publish(nlm.new_records(30)) for _ in range(3)]
        dying = Child(
            "feed", [sys.executable, "-c", DYING_IN_MID_FILE, "feed", "--follow"], env=nlm.cluster.env | nlm.env
        )
        assert dying.run() == -signal.SIGKILL
        assert (nlm.written("records"), nlm.has_sent(paths[0])) == (before + 10, False)
        assert not list(nlm.downloads.iterdir())
        second = nlm.start("--updates-only")
    eventually(lambda: nlm.has_sent(paths[-1]))
    second.stop()
    assert [r.path for r in nlm.mirror.requests[asked:] if r.path.endswith(".gz")] == [paths[0], *paths]
    nlm.check()


def test_it_waits_for_workers_that_are_far_behind(nlm):
    nlm.cluster.catch_up()
    os.kill(nlm.worker.pid, signal.SIGSTOP)
    try:
        first, second = nlm.publish(nlm.new_records(MAX_LAG + 1)), nlm.publish(nlm.new_records(5))
        assert nlm.says(f"Waiting for the workers before {file_of(second)}")["feeding"]
        assert (nlm.has_sent(first), nlm.mirror.times(second)) == (True, [])
    finally:
        os.kill(nlm.worker.pid, signal.SIGCONT)
    eventually(lambda: nlm.has_sent(second))


def test_a_new_baseline_deletes_what_it_lacks_once_it_is_complete_and_sends_nothing_else(nlm):
    lacking, adopted, *kept = nlm.articles.values()
    own = [*nlm.new_records(20), replace(adopted, title="A title of the user's own.")]
    del nlm.articles[adopted.pmid]
    nlm.cluster.feed(own)
    nlm.cluster.refresh()
    before = {topic: nlm.cluster.messages(topic) for topic in ("vectors", "rejects")}

    def news(topic):
        nlm.cluster.catch_up()
        return [message for message in nlm.cluster.messages(topic) if message not in before[topic]]

    year = nlm.new_year()
    nlm.mirror.withdraw("baseline/pubmed*")
    nlm.publish(kept[:-2], nlm.reserve("baseline"))
    nlm.says(f"Waiting for a file after {nlm.last}")
    last = nlm.reserve("baseline")
    nlm.mirror.withdraw("updatefiles/pubmed*")
    nlm.publish([])
    nlm.says(f"lacks {file_of(last)}")
    assert (nlm.history().swept, news("vectors")) == (year - 1, [])

    nlm.publish(kept[-2:], last)
    nlm.expect_sweep(year, [lacking.pmid])
    assert (news("vectors"), news("rejects")) == ([(str(lacking.pmid), None)], [])
    assert len(nlm.cluster.messages("vectors")) == len(before["vectors"]) + 1

    nlm.cluster.feed([replace(lacking, title="From a late file.", nlm_file=f"pubmed{year - 1}n9999")])
    nlm.cluster.fed.pop()
    assert [value["reason"] for _, value in news("rejects")] == ["superseded"]
    nlm.check()


def test_a_large_sweep_waits_for_that_years_approval_while_updates_flow(nlm):
    def approval(year):
        with pytest.raises(GlassvecError) as refusal:
            nlm.ledger.approve_sweep(year)
        return str(refusal.value)

    for is_approved_by_command in (True, False):
        articles, year = list(nlm.articles.values()), nlm.new_year()
        assert approval(2000 + year) == "No sweep is waiting for approval."
        nlm.publish(articles[10:], nlm.reserve("baseline"))
        nlm.publish([])
        assert not nlm.says(f"The baseline of {2000 + year} lacks 10 of the")["feeding"]
        nlm.publish(articles[9:10])
        nlm.says(f"The baseline of {2000 + year} lacks 9 of the")
        assert nlm.history().swept == year - 1
        assert {state.baseline for state in partition_states(nlm.cluster.store)} == {year - 1}
        assert f"not {2001 + year}" in approval(2001 + year)
        if is_approved_by_command:
            nlm.cluster.run("feed", "--approve-sweep", 2000 + year)
        else:
            nlm.ledger.approve_sweep(year)
        nlm.expect_sweep(year, [record.pmid for record in articles[:9]])
    nlm.check()


def test_it_outlasts_the_loss_of_redis_and_sends_nothing_again(nlm):
    before = nlm.written("records")
    nlm.cluster.store.erase()
    path = nlm.publish(nlm.new_records(5))
    nlm.says("Redis holds no glassvec state")
    start_over(nlm.cluster.deployment)
    eventually(lambda: nlm.has_sent(path))
    assert nlm.written("records") == before + 5
    nlm.check()


def test_the_ledger_follows_its_schema_and_the_password_shows_nowhere(nlm):
    schema = orjson.loads(files("glassvec").joinpath("schemas", "ledger.json").read_bytes())
    entries, validator = nlm.cluster.messages("ledger"), jsonschema.Draft202012Validator(schema)
    assert len(entries) >= 4
    for _, entry in entries:
        validator.validate(entry)
    assert all(request.authorization for request in nlm.mirror.requests)
    assert PASSWORD not in f"{entries} {nlm.cluster.services('feed')} {nlm.follower.log.read_text()}"

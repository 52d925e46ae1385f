"""What an operator does to a service that has been running: verify, hold, change settings, restore."""

from contextlib import closing
from dataclasses import replace

import orjson
import pytest
from kafka import KafkaAdminClient, TopicPartition

from glassvec.arrays import pack, unpack
from glassvec.errors import GlassvecError
from glassvec.messages import VECTOR_TOPICS
from glassvec.records.record import Record
from glassvec.refresh.job import kept_group
from glassvec.store.articles import Articles
from glassvec.store.blobs import RedisBlobs, fields_of
from glassvec.store.connection import Origin
from glassvec.store.models import from_published
from glassvec_services.operations import start_over
from tests.support.cluster import Cluster, eventually
from tests.support.corpora import make_records

ARTICLES = make_records(1500, seed=3)


@pytest.fixture(scope="module")
def service(servers, tmp_path_factory):
    with closing(Cluster(servers, tmp_path_factory.mktemp("upkeep"), partitions=2)) as cluster:
        cluster.worker = cluster.start("worker")
        cluster.refresher = cluster.start("refresher")
        cluster.feed(ARTICLES)
        cluster.refresh()
        yield cluster


def stored_bytes(service):
    keys = service.store.redis.scan_iter(service.store.key("*"))
    return sum(service.store.redis.memory_usage(key, samples=0) or 0 for key in keys)


def test_twenty_revisions_leave_redis_about_its_first_size(service):
    first = stored_bytes(service)
    for revision in range(20):
        texts = make_records(len(ARTICLES), seed=100 + revision)
        service.feed(texts)
        if revision % 5 == 4:
            service.refresh()
    assert stored_bytes(service) <= 1.5 * first
    service.check()


def test_small_segments_are_joined_before_any_model_has_counted_them(service):
    cut, articles = service.refresh().rows[0], Articles(service.store, 0, 2)
    for first in range(20_000, 27_000, 1400):
        service.feed([Record(pmid, f"Case {pmid}") for pmid in range(first, first + 1400)])
        service.catch_up()
    eventually(lambda: articles.names(cut)[0].size > 2000)
    assert articles.names(cut)[0].first == cut
    service.feed([Record(pmid, deleted=True) for pmid in range(20_000, 27_000)])
    service.refresh()
    service.check()


def test_verify_finds_one_wrong_count_and_a_block_with_a_flipped_bit(service):
    group = kept_group(service.refresh().generation)
    assert "matches" in service.run("verify").stderr
    sound = RedisBlobs(service.store).get(group, "full/block/0")
    arrays = unpack(sound)
    arrays["counts"][arrays["counts"][:-1].argmin()] += 1
    flipped = sound[:500] + bytes([sound[500] ^ 1]) + sound[501:]
    try:
        for damaged, finding in ((pack(arrays), "full counters of 1 terms differ"), (flipped, "row 0 is damaged")):
            service.store.redis.hset(service.store.key(group), mapping=fields_of("full/block/0", damaged))
            result = service.run("verify", check=False)
            assert result.returncode == 1
            assert finding in result.stdout and "glassvec restore" in result.stderr
    finally:
        service.store.redis.hset(service.store.key(group), mapping=fields_of("full/block/0", sound))


def test_a_hold_keeps_the_model_while_articles_flow_and_the_timer_resumes(service):
    model = service.refresh().number
    service.run("refresh", "--hold")
    service.refresher.stop()
    service.refresher = service.start("refresher", "--refresh-every", 0.2)
    eventually(lambda: any(facts.get("leads") for facts in service.services("refresher")))
    service.feed(make_records(1, seed=4, first_pmid=9000))
    assert "held" in service.run("refresh", check=False).stderr
    service.catch_up()
    assert dict(service.messages("vectors"))["9000"]["model"] == model
    assert len(service.messages("models")) == model

    service.run("refresh", "--resume")
    service.feed(make_records(1, seed=5, first_pmid=9001))
    eventually(lambda: len(service.messages("models")) == model + 2)


def test_switching_kinds_sends_only_what_is_missing_and_leaves_nothing_stale(service):
    def counts():
        return [len(service.received(topic)) for topic in VECTOR_TOPICS.values()]

    def sent_after(options, records=()):
        """How many messages of each kind a worker with these options sends."""
        before = counts()
        service.worker.stop()
        service.worker = service.start("worker", *options)
        service.wait_for_workers(1)
        service.refresh()
        service.feed(records)
        service.refresh()
        service.check()
        return list(map(int.__sub__, counts(), before))

    articles = service.refresh().summary["articles"]
    second = {record.pmid: record for records in service.fed for record in records}[2]
    changes = [Record(1, deleted=True), replace(second, retracted=True)]
    options = "--vectors", "Implicit, pvtopic", "--pvtopic", service.pvtopic(0)
    assert sent_after(options, changes) == [2, 2, articles + 2]
    assert [dict(service.messages("vectors.search"))[pmid] for pmid in "12"] == [None, None]
    assert sent_after(["--pvtopic", service.pvtopic(1)]) == [0, 1, articles - 1]


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"format": 99}, "Upgrade glassvec"), ({"tokenizer": 0}, "glassvec restore"), ({}, "an earlier records topic")],
)
def test_state_that_does_not_fit_is_refused_at_start(cluster, change, advice):
    origin = Origin(cluster.deployment.topics()["records"], "the id of another topic", 4, **change)
    cluster.store.redis.set(cluster.store.key("origin"), orjson.dumps(origin))
    refused = cluster.run("worker", check=False)
    assert refused.returncode == 1 and advice in refused.stderr


def test_a_mistyped_prefix_erases_nothing(service):
    published = service.refresh()
    refused = service.run("restore", "--topic-prefix", "mistyped", check=False)
    assert refused.returncode == 1 and service.deployment.topic_prefix in refused.stderr
    assert service.refresh() == published


@pytest.mark.parametrize(("topic", "configs"), [("records", {}), ("vectors", {"cleanup.policy": "compact"})])
def test_a_topic_with_kafkas_default_retention_is_refused(cluster, topic, configs):
    name = cluster.deployment.topics()[topic]
    with closing(KafkaAdminClient(**cluster.deployment.kafka_options())) as admin:
        admin.create_topics({name: {"num_partitions": 4, "configs": configs}}, wait_for_metadata=True)
    with pytest.raises(GlassvecError, match=r"retention\.ms"):
        cluster.feed([])


def test_a_restore_from_a_shortened_topic_is_refused(cluster):
    cluster.feed(ARTICLES[:50])
    with closing(KafkaAdminClient(**cluster.deployment.kafka_options())) as admin:
        admin.delete_records({TopicPartition(cluster.deployment.topics()["records"], 0): 1})
    with pytest.raises(GlassvecError, match="oldest messages"):
        start_over(cluster.deployment)


def test_another_stop_list_is_refused_until_a_restore_that_keeps_the_ids(service, tmp_path):
    service.refresh()
    before = from_published(service.store, lambda stored: stored.model)
    (tmp_path / "stop.txt").write_text("\n".join([*before.settings.stopwords, "patient", "patients"]))
    for child in service.children:
        child.stop()
    refused = service.run("refresher", "--stopwords", tmp_path / "stop.txt", check=False)
    assert refused.returncode == 1
    assert "another stop list" in refused.stderr and "glassvec restore" in refused.stderr

    service.run("restore", "--stopwords", tmp_path / "stop.txt")
    after = from_published(service.store, lambda stored: stored.model)
    assert after.settings == replace(before.settings, stopwords=before.settings.stopwords | {"patient", "patients"})
    assert before.vocabulary.ids.keys() - after.vocabulary.ids.keys() == {"patient"}
    assert after.vocabulary.ids.items() <= before.vocabulary.ids.items()
    assert (after.space, after.number) == (before.space, before.number + 1)
    service.check()

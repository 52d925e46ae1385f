"""The subscriber on real Kafka. The messages are the tests' own, so no worker runs."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.resources import files
from itertools import takewhile
from types import SimpleNamespace

import jsonschema
import orjson
import pytest
from kafka import OffsetAndMetadata, TopicPartition

from glassvec import (
    AwayTooLong,
    CaughtUp,
    GlassvecError,
    LiveSynonyms,
    MustStartAgain,
    PairWithdrawn,
    SpaceChanged,
    Stamp,
    Subscriber,
    VectorDeleted,
)
from glassvec.broker.reading import last_values
from glassvec.client import catalog, session
from glassvec.messages import Message
from tests.support.cluster import ROOT, eventually
from tests.support.topics import Topics, applied, drained, pair, vector


@pytest.fixture
def topics(servers):
    with closing(Topics(servers)) as topics:
        yield topics


@pytest.fixture
def days_later(monkeypatch):
    """Moves the subscriber's calendar. Messages keep their real times, and so grow old."""

    def move(days):
        clock = SimpleNamespace(time=lambda: time.time() + days * 86400, monotonic=time.monotonic, sleep=time.sleep)
        for module in (catalog, session):
            monkeypatch.setattr(module, "time", clock)

    return move


def member(topics, **options):
    return Subscriber(topics.group, deployment=topics.deployment, **options)


def expire_offsets(topics):
    """As Kafka does after a week."""
    assert topics.admin.delete_groups([topics.group]) == {topics.group: "OK"}


def test_every_committed_change_comes_once_and_the_next_run_goes_on(topics):
    changes = [vector(1), vector(2), pair(1), pair(2), VectorDeleted(1), PairWithdrawn("a2", "b2"), vector(2, model=2)]
    topics.send(*changes)
    topics.abort(vector(9), pair(9))
    events = drained(subscriber := member(topics))
    assert sorted(events, key=repr) == sorted(changes, key=repr)
    assert applied(events) == {2: vector(2, model=2), ("a1", "b1"): pair(1)}
    assert subscriber.lag == 0
    topics.send(vector(3))
    assert drained(member(topics)) == [vector(3)]

    schema = orjson.loads(files("glassvec").joinpath("schemas/subscribers.json").read_bytes())
    copies = last_values(topics.deployment, "subscribers")
    assert len(copies) == 3
    for value in copies.values():
        jsonschema.validate(orjson.loads(value), schema)


@pytest.mark.parametrize("has_group", [True, False])
def test_the_event_in_hand_comes_again_unless_the_loop_was_stopped(topics, has_group):
    topics.send(*map(vector, range(2, 14, 2)))
    subscriber, seen = Subscriber(topics.group if has_group else None, deployment=topics.deployment), []
    with suppress(ZeroDivisionError):
        for event in subscriber:
            seen.append(event.pmid)
            1 / (event.pmid - 4)
    for event in subscriber:
        seen.append(event.pmid)
        if event.pmid == 6:
            break
    for event in subscriber:
        seen.append(event.pmid)
        if event.pmid == 8:
            subscriber.stop()
    assert seen + [event.pmid for event in drained(subscriber)] == [2, 4, 4, 6, 6, 8, 10, 12]


CRASH = """
import os, sys, glassvec
glassvec.Subscriber, glassvec.LiveSynonyms, glassvec.to_matrix
glassvec.SynonymTable().synonyms("x")
glassvec.client.subscriber._TURN_SECONDS = 0
left_open = iter(glassvec.Subscriber())
next(left_open).to_pgvector()
for event in glassvec.Subscriber(sys.argv[1], consumer_options={"session_timeout_ms": 3000}):
    if event.pmid == 6:
        print(*sys.modules, flush=True)
        os._exit(0)
"""


def test_a_crash_skips_nothing_and_a_subscriber_loads_no_compiler(topics):
    topics.send(*map(vector, range(2, 10, 2)))
    env = os.environ | {"GLASSVEC_KAFKA": topics.deployment.kafka, "GLASSVEC_TOPIC_PREFIX": topics.group}
    modules = subprocess.check_output([sys.executable, "-c", CRASH, topics.group], env=env, text=True, cwd=ROOT)
    assert "kafka" in modules.split()
    assert {"faust", "numba", "redis", "glassvec_services"}.isdisjoint(modules.split())
    assert drained(member(topics)) == [vector(6), vector(8)]


def test_a_batch_holds_each_last_change_and_says_where_to_go_on(topics):
    topics.send(vector(2), vector(4), VectorDeleted(2), vector(4, model=2), VectorDeleted(6), vector(6), vector(8))
    with pytest.raises(OSError, match="full"):
        for first in member(topics).batches(6):
            assert (first.vectors, first.deleted) == ([vector(4, model=2), vector(6)], [2])
            raise OSError("The disk is full.")
    batches = list(takewhile(lambda batch: not batch.caught_up, member(topics).batches(6)))
    assert [batch.vectors for batch in batches] == [first.vectors, [vector(8)]]
    assert drained(member(topics)) == []

    kept = Stamp.from_json(first.stamp.to_json())
    assert drained(Subscriber(start=kept, deployment=topics.deployment)) == [vector(8)]
    assert drained(member(topics, start=kept)) == [vector(8)], "a store that was loaded again goes back"
    assert drained(member(topics, start=kept)) == [], "but only once"


def test_instances_share_the_work_and_take_over(topics):
    subscribers, received, is_idle = [member(topics), member(topics)], [[], []], [False, False]

    def run(number):
        for event in subscribers[number]:
            is_idle[number] = event == CaughtUp()
            received[number] += [] if is_idle[number] else [event.pmid]

    with ThreadPoolExecutor() as pool:
        try:
            runs = [pool.submit(run, 0)]
            topics.send(vector(1), vector(2))
            eventually(lambda: len(received[0]) == 2)
            runs.append(pool.submit(run, 1))
            eventually(lambda: all(is_idle))
            with pytest.raises(GlassvecError, match="has an instance"):
                member(topics).forget()
            topics.send(vector(3), vector(4))
            eventually(lambda: len(received[0]) == 3 and len(received[1]) == 1)
            subscribers[0].stop()
            runs[0].result()
            topics.send(vector(5), vector(6))
            eventually(lambda: len(received[1]) == 3)
        finally:
            for subscriber in subscribers:
                subscriber.stop()
    runs[1].result()
    assert sorted(received[0] + received[1]) == [1, 2, 3, 4, 5, 6]


def test_a_position_outlives_kafkas_offsets_for_as_long_as_deletions_are_kept(topics, days_later):
    topics.send(vector(1), vector(2))
    drained(member(topics))
    topics.send(VectorDeleted(1))
    expire_offsets(topics)
    days_later(91)
    for _ in range(2):
        with pytest.raises(AwayTooLong, match=r"91 days behind .* 90 days.*empty your store, call forget"):
            drained(member(topics))
    expire_offsets(topics)
    days_later(89)
    assert drained(member(topics)) == [VectorDeleted(1)]

    days_later(400)
    assert drained(member(topics)) == [], "nothing was written, so nothing was missed"
    member(topics).forget()
    assert applied(drained(member(topics))) == {2: vector(2)}


def test_a_first_reading_must_end_in_time_too(topics, days_later):
    topics.send(vector(2), vector(4))
    for _ in member(topics):
        break
    days_later(91)
    with pytest.raises(AwayTooLong):
        drained(member(topics))


def test_an_offset_that_an_operator_sets_stands(topics):
    topics.send(vector(2), vector(4))
    drained(member(topics))
    place = TopicPartition(topics.deployment.topics()["vectors.search"], 0)
    topics.admin.alter_group_offsets(topics.group, {place: OffsetAndMetadata(1, "", -1)})
    assert drained(member(topics)) == [vector(4)]


def test_a_topic_that_was_made_again_is_noticed_by_those_away_and_those_reading(topics, monkeypatch):
    monkeypatch.setattr(session, "_CHECK_SECONDS", 0.2)
    topics.send(vector(1), vector(2))
    drained(member(topics))
    with pytest.raises(MustStartAgain):
        for event in Subscriber(deployment=topics.deployment):
            if event == CaughtUp():
                topics.make_again("vectors.search")
                topics.send(*map(vector, range(3, 13)))
    with pytest.raises(MustStartAgain, match="deleted or replaced"):
        drained(member(topics))


def test_a_new_id_space_is_refused_and_a_new_start_holds_only_that_one(topics):
    topics.send(vector(1), vector(2))
    drained(member(topics))
    topics.send(vector(2, space="two"), *map(VectorDeleted, range(100, 200)))
    expire_offsets(topics)
    for subscriber in (member(topics), Subscriber(space="one", deployment=topics.deployment)):
        with pytest.raises(SpaceChanged, match="from one to two"):
            drained(subscriber)
    member(topics).forget()
    assert applied(drained(member(topics))) == {2: vector(2, space="two")}


def test_wrong_topics_and_foreign_messages_are_named(topics):
    with pytest.raises(GlassvecError, match=r"no topic .*\.vectors\. Start"):
        drained(member(topics, vectors="implicit"))
    with pytest.raises(GlassvecError, match=r"does not cover vectors\.search"):
        drained(member(topics, start=Stamp({})))
    topics.sender.send([Message("vectors.search", b"1", b"[]")])
    with pytest.raises(GlassvecError, match=r"offset 0 of .*search, partition 0"):
        drained(member(topics))


def test_a_live_table_follows_changes_and_a_new_topic(topics, monkeypatch):
    monkeypatch.setattr(session, "_CHECK_SECONDS", 0.2)
    topics.send(pair(1), pair(2))
    with LiveSynonyms(topics.deployment) as table:
        assert table.expand("A1 b2") == [["a1", "b1"], ["b2", "a2"]]
        topics.send(PairWithdrawn("a1", "b1"), pair(2, 0.95))
        eventually(lambda: table.synonyms("a2") == {"b2": 0.95})
        assert len(table) == 1
        topics.make_again("synonyms")
        topics.send(pair(3))
        eventually(lambda: table.synonyms("a3"))
        assert (len(table), table.error) == (1, None)
    assert "glassvec synonyms" not in {thread.name for thread in threading.enumerate()}

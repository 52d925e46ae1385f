"""Every kind of fault once, on one service under load. `python -m tests.faults` is the long, random run."""

import time
from contextlib import closing

import psutil
import pytest
from kafka import KafkaAdminClient

from glassvec.errors import GlassvecError
from glassvec_services.servers import open_store
from tests.faults import messages, processes, servers
from tests.faults.arena import open_arena


@pytest.fixture(scope="module")
def shared_arena(tmp_path_factory):
    with open_arena(tmp_path_factory.mktemp("faults"), seed=1) as arena:
        yield arena


@pytest.fixture
def arena(shared_arena):
    log = shared_arena.cluster.folder / "services.log"
    before = log.stat().st_size
    yield shared_arena
    print(log.read_bytes()[before:].decode(errors="replace"))  # pytest shows it if the test failed.


def test_kill_at_every_step_of_a_commit_a_refresh_and_a_feed(arena):
    with arena.under_load():
        processes.kill_at(arena, *processes.KILLS, hurry=True)
        processes.kill_feed(arena)


def test_processes_that_wake_after_they_were_replaced(arena):
    with arena.under_load():
        processes.pause_worker(arena, "vectors sending")
        processes.pause_refresher(arena, "models sending")
        processes.pause_worker(arena, "batch queued")
        processes.pause_refresher(arena, "model announced")


def test_processes_that_come_and_go_and_clients_that_misbehave(arena):
    with arena.under_load():
        processes.worker_joins_and_another_leaves(arena)
        processes.two_leaders(arena)
        processes.faust_crashes(arena)
        messages.bad_messages(arena)
        messages.other_partitioner(arena)


def test_redis_restarts_loses_writes_and_runs_out_of_memory(arena):
    with arena.under_load():
        servers.restart(arena, "redis", ("worker", "batch queued"))
        servers.redis_is_full(arena)
        servers.refresh_fills_redis(arena)
        servers.redis_loses_writes(arena, "second")
        servers.redis_loses_writes(arena, "terms delivered")


def test_the_broker_refuses_messages_restarts_and_dies_with_all_the_rest(arena):
    with arena.under_load():
        servers.delivery_fails(arena, "vectors")
        servers.restart(arena, "kafka", ("worker", "vectors delivered"))
        servers.kill_everything(arena)


def test_subscribers_join_or_come_back_after_compaction(arena):
    with arena.under_load():
        come_back = messages.away_during_compaction(arena)
    come_back()


@pytest.mark.parametrize("services_run", [True, False])
def test_a_lost_redis_is_restored_with_the_same_ids(arena, services_run):
    with arena.under_load():
        servers.redis_is_lost(arena, services_run)


def test_at_rest_the_group_shows_no_lag_and_the_services_use_little_cpu(arena):
    messages.misplace(arena, arena.load.new_articles(8))  # A transaction's marker is then the last offset.
    arena.check()
    deployment = arena.cluster.deployment
    group = f"{deployment.topics()['records']}-workers"
    with closing(KafkaAdminClient(**deployment.kafka_options())) as admin:

        def committed():
            return [offset.offset for _, offset in sorted(admin.list_group_offsets(group)[group].items())]

        arena.until(lambda: committed() == arena.positions(), "the group's offsets reach the end")

    def used():
        return [sum(psutil.Process(process.pid).cpu_times()[:2]) for process in arena.processes]

    before = used()
    time.sleep(2)
    assert max(map(float.__sub__, used(), before)) < 0.2


def test_server_settings_that_would_lose_or_hold_up_messages_are_refused(arena):
    with arena.topic_set("vectors", {"max.message.bytes": "9000"}, {"max.message.bytes": str(2**20)}):
        arena.until(lambda: "max.message.bytes=9000" in refusal(arena), "it is refused")
    arena.until(lambda: not refusal(arena), "it is accepted again")
    with servers.memory_limit(arena, 2**32):
        arena.store.redis.config_set("maxmemory-policy", "allkeys-lru")
        assert "noeviction" in refusal(arena)
        arena.store.redis.config_set("maxmemory-policy", "noeviction")


def refusal(arena):
    try:
        open_store(arena.cluster.deployment)[0].close()
    except GlassvecError as error:
        return str(error)
    return ""

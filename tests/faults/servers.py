"""Faults of Kafka and Redis. Each waits for proof that it struck, and then counts itself."""

import os
import shutil
import signal
import time
from contextlib import closing, contextmanager, nullcontext

from glassvec.arrays import pack
from glassvec.broker.reading import Reader
from glassvec.messages import VECTOR_TOPICS
from glassvec.store.control import Control
from glassvec.store.models import from_published
from glassvec.store.state import model_state
from tests.faults.arena import ROLES
from tests.faults.launcher import launch
from tests.support.cluster import eventually


@contextmanager
def down(arena, *servers, number=signal.SIGKILL):
    for server in servers:
        os.kill(server.pid, number)
    eventually(lambda: not any(server.alive() for server in servers))
    try:
        yield
    finally:
        for server in servers:
            server.start()
        arena.stack.wait_until_ready()


def restart(arena, name, during=None, number=signal.SIGKILL, seconds=0.5):
    """`during` is a role and a moment. That process then finds the server gone."""
    pause = arena.paused(*during) if during else nullcontext()
    with pause as sleeper, down(arena, getattr(arena.stack, name), number=number):
        if sleeper:
            os.kill(sleeper.pid, signal.SIGCONT)
        time.sleep(seconds)
    back = time.monotonic()
    arena.until_records_flow()
    assert time.monotonic() - back < 40, "work went on only after a time-out"
    arena.struck[f"{name.title()} restarted"] += 1


def kill_everything(arena):
    arena.until_whole()
    arena.until_records_flow()
    # A further worker starts just then, and Faust finds no broker to connect to.
    trap, others = arena.trap("worker", "connecting", "SIGSTOP"), list(arena.processes)
    newcomer = arena.start("worker")
    arena.until(trap.victim, "Faust is about to connect")
    for process in others:
        process.kill()
    with down(arena, arena.stack.redis, arena.stack.kafka):
        for process in others:
            arena.end(process, signal.SIGKILL)
        os.kill(newcomer.pid, signal.SIGCONT)
    for role in ROLES[1:]:
        arena.start(role)
    arena.until_whole()
    arena.until_records_flow()
    arena.struck["whole stack killed"] += 1


def redis_loses_writes(arena, through):
    """Its append-only file is cut back: by a `second`, by two `models`, or from a moment of the refresher's.

    In the last case the refresher dies too, so that a transaction is aborted whose refresh is never finished.
    """
    (file,) = (arena.stack.home / "redis").glob("*/*.incr.aof")
    size = arena.until(lambda: not model_state(arena.store).pending and file.stat().st_size, "no refresh runs")
    with nullcontext() if through in ("second", "models") else arena.paused("refresher", through) as sleeper:
        if sleeper:
            sleeper.kill()
        elif through == "models":
            arena.until_next_model()
            arena.until_next_model()
        else:
            time.sleep(1)
            arena.until_records_flow()
        arena.store.redis.set("canary", size)
        with down(arena, arena.stack.redis):
            with file.open("rb") as data:
                data.seek(size)
                size += data.read().index(b"*1\r\n$4\r\nEXEC\r\n")  # Inside the next transaction.
            os.truncate(file, size)
    assert not arena.store.redis.exists("canary")
    arena.until_records_flow()
    arena.struck["Redis lost its last writes"] += 1


@contextmanager
def memory_limit(arena, limit):
    arena.store.redis.config_set("maxmemory", limit)
    try:
        yield
    finally:
        arena.store.redis.config_set("maxmemory", 0)


def redis_is_full(arena):
    """A worker has sent a batch and cannot store it."""
    arena.until_whole()
    with arena.paused("worker", "batch queued") as sleeper:
        Control(arena.store).request_refresh()
        with memory_limit(arena, 1):
            before = arena.positions()
            os.kill(sleeper.pid, signal.SIGCONT)
            arena.until_error("worker", "maxmemory")
            arena.until_error("refresher", "maxmemory")
            assert arena.positions() == before
    arena.until_records_flow()
    arena.struck["Redis out of memory"] += 1


def refresh_fills_redis(arena):
    """There is room for the articles, but not for a second model. The refresher must give way to them."""
    redis = arena.store.redis
    arena.until_whole()
    with arena.paused("refresher", "rank terms (full) done") as sleeper:
        generation = model_state(arena.store).pending.generation
        keys = redis.keys(arena.store.key(f"*:{generation}"))
        taken = sum(redis.memory_usage(key, samples=0) for key in keys)
        with memory_limit(arena, redis.info("memory")["used_memory"] - taken // 2):
            os.kill(sleeper.pid, signal.SIGCONT)
            arena.until(lambda: not redis.exists(*keys) or arena.model().generation == generation, "the refresh ends")
            assert not redis.exists(*keys), "the unfinished model is dropped"
            arena.until_records_flow()
    arena.until_next_model()
    arena.struck["Redis out of memory"] += 1


def delivery_fails(arena, topic):
    """For a while the broker refuses all but the smallest messages of a topic."""
    # A service or a feed would refuse to start in that while, so all must have started.
    arena.until_whole()
    arena.load.send(arena.load.new_articles(1))
    with arena.topic_set(topic, {"max.message.bytes": "100"}, {"max.message.bytes": str(2**20)}):
        arena.until_error("worker" if topic == "vectors" else "refresher", "TooLarge")
    arena.until_records_flow()
    arena.until_next_model()
    arena.struck["delivery refused"] += 1


def redis_is_lost(arena, services_run):
    arena.until_whole()
    before = from_published(arena.store, lambda stored: stored.model)
    if not services_run:
        arena.kill_all()
    with down(arena, arena.stack.redis):
        shutil.rmtree(arena.stack.home / "redis" / "appendonlydir")
    if services_run:
        arena.until_error("refresher", "glassvec restore")
        arena.until(lambda: not any(facts["partitions"] for facts in arena.facts("worker")), "the workers let go")
        arena.until_error("worker", "glassvec restore")
    sent = _ends(arena)
    assert arena.run("worker") == 1, "a new worker refuses to begin from nothing"
    assert _ends(arena) == sent, "nothing is sent until the restore"

    restoring = launch(arena.cluster, "restore")
    arena.until(lambda: _keep_model(arena) or not restoring.is_alive(), "the restore ends")
    assert restoring.exitcode == 0
    if not services_run:
        _keep_model(arena)
        arena.start_all()
    after = from_published(arena.store, lambda stored: stored.model)
    shared = before.vocabulary.ids.keys() & after.vocabulary.ids.keys()
    assert len(shared) > len(before.vocabulary.ids) / 2
    assert all(before.vocabulary.ids[term] == after.vocabulary.ids[term] for term in shared)
    assert after.space == before.space and after.number > before.number
    arena.struck["Redis lost, and restored"] += 1


def _keep_model(arena):
    """The services that `restore` starts do not keep copies of their models for the check."""
    if (published := arena.model()) and not (arena.cluster.folder / f"{published.number}.model").exists():
        model = from_published(arena.store, lambda stored: stored.model)
        (arena.cluster.folder / f"{model.number}.model").write_bytes(pack(model.to_arrays()))


def _ends(arena):
    ends = []
    for topic in (*VECTOR_TOPICS.values(), "synonyms", "terms", "models", "rejects"):
        with closing(Reader(arena.cluster.deployment, topic)) as reader:
            ends.append(reader.ends())
    return ends

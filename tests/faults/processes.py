"""Faults of glassvec's own processes. Each waits for proof that it struck, and then counts itself."""

import signal
from dataclasses import replace

from glassvec.records.codec import encode
from glassvec.store.control import Control, Reembedding
from glassvec.store.state import model_state
from tests.faults.messages import misplace
from tests.support.cluster import eventually

_STEPS = [
    "count words",
    "count phrases",
    "observe synonyms",
    *(f"{step} ({model})" for model in ("basic", "full") for step in ("find changes", "fold counters", "rank terms")),
]
_KILLS = {
    "worker": [
        *("partition taken", "batch planned", "vectors delivered", "records delivered", "record messages sent"),
        *("batch queued", "batch stored", "backlog messages sent", "reembed messages sent", "task computed"),
    ],
    "refresher": [
        *("cut", "task computed", *(f"{step} done" for step in _STEPS), "terms delivered", "terms announced"),
        *("model stored", "models delivered", "model announced", "model published", "segments merged"),
    ],
}
_PAUSES = {
    "worker": ["vectors sending", "vectors delivered", "record messages sent", "batch queued", "task computed"],
    "refresher": ["cut", "terms sending", "models sending", "models delivered", "model announced", "segments merged"],
}
KILLS, PAUSES = ([(role, moment) for role in moments for moment in moments[role]] for moments in (_KILLS, _PAUSES))


def kill_at(arena, *places, hurry=False):
    """`kill -9` at each of these roles and moments, as they come up. `hurry` ends a dead refresher's lease at once."""
    traps = [arena.trap(role, moment, "SIGKILL") for role, moment in places]
    for _, moment in places:
        _bring_about(arena, moment)
    armed = dict(zip(traps, places, strict=True))

    def find_dead():
        running = {process.pid for process in arena.processes}
        return [trap for trap in armed if trap.victim() not in {None, *running}]

    while armed:
        for trap in arena.until(find_dead, f"one of {list(armed.values())} is reached"):
            role, _ = armed.pop(trap)
            arena.struck[f"{role} killed"] += 1
            if hurry and role == "refresher":
                arena.store.redis.delete(arena.store.key("refresher-lease"))


def _bring_about(arena, moment):
    """The moments that the load does not lead to."""
    if moment == "partition taken":
        next(process for process in arena.processes if process.name == "worker").kill()
    elif moment == "records delivered":
        misplace(arena, arena.load.new_articles(8))
    elif moment == "reembed messages sent":
        chosen = Reembedding(str(arena.rng.random()), list(range(1, len(arena.load.latest), 7)), 2000)
        Control(arena.store).request_reembedding(dict.fromkeys(range(arena.cluster.deployment.partitions), chosen))


def pause_worker(arena, moment):
    """It wakes after another has taken its partitions and changed the articles that it was working on."""
    arena.until_whole()
    with arena.paused("worker", moment) as sleeper:
        arena.load.overturn()
        arena.until_whole(without=sleeper)
        arena.until_records_flow()
    arena.until_whole()
    arena.struck["worker paused and replaced"] += 1


def pause_refresher(arena, moment):
    """It wakes after the other one has published a later model than its own."""
    with arena.paused("refresher", moment) as sleeper:
        arena.until_next_model()
        arena.until_next_model()
    yielded = {"pid": sleeper.pid, "leads": False}.items()  # Its first facts do not say whether it leads.
    arena.until(lambda: any(facts.items() >= yielded for facts in arena.facts("refresher")), "it yields")
    arena.struck["refresher paused and replaced"] += 1


def two_leaders(arena):
    """The lease vanishes in the middle of a refresh, and the one that stood by takes over from a live leader."""

    def is_taken_over():
        if (state := model_state(arena.store)).pending:
            arena.store.redis.delete(arena.store.key("refresher-lease"))
        return state.owner != first

    arena.until_next_model()
    first = model_state(arena.store).owner
    arena.until(is_taken_over, "the other refresher takes over")
    arena.until_next_model()
    arena.struck["two refreshers leading"] += 1


def worker_joins_and_another_leaves(arena):
    """It is told to leave in the middle of a batch, and finishes it."""
    arena.until_whole()
    arena.start("worker")
    arena.until_whole()
    pid = eventually(arena.trap("worker", "batch planned", "SIGTERM").victim)
    leaving = next(process for process in arena.processes if process.pid == pid)
    leaving.join(60)
    assert arena.end(leaving) == 0
    assert (arena.cluster.folder / f"{pid}.last").read_text() == "batch stored"
    arena.until_whole()
    arena.struck["worker joined, another left"] += 1


def faust_crashes(arena):
    """The worker must end, so that whatever runs it starts it again."""
    arena.until_whole()
    trap, workers = arena.trap("worker", "fetching", "RAISE"), list(arena.processes)
    arena.processes = []  # This once, a service is meant to end by itself.
    pid = arena.until(trap.victim, "Faust fetches")
    arena.processes, victim = workers, next(process for process in workers if process.pid == pid)
    victim.join(30)
    assert victim.exitcode == arena.end(victim) == 1
    assert "a trap at fetching" in (arena.cluster.folder / "services.log").read_text()
    arena.start("worker")
    arena.struck["Faust crashed"] += 1


def kill_feed(arena):
    """In the middle of a file, which is then fed again."""
    articles, file = arena.load.new_articles(60), arena.cluster.folder / "week.jsonl"
    revisions = [replace(other, pmid=article.pmid) for article, other in zip(articles[:30], articles[30:], strict=True)]
    file.write_bytes(b"\n".join(map(encode, articles + revisions)))
    trap = arena.trap("feed", "records fed", "SIGKILL")
    assert arena.run("feed", file) == -signal.SIGKILL and trap.victim()
    assert arena.run("feed", file) == 0
    arena.load.note(articles + revisions)
    arena.struck["feed killed"] += 1

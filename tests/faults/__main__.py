"""The long run: `python -m tests.faults [--faults N] [--seed N] [--folder DIR]`. It stops at the first failure."""

import argparse
import random
import signal
import tempfile
import time
from pathlib import Path

from tests.faults import messages, processes, servers
from tests.faults.arena import open_arena

_FAULTS_PER_CHECK = 8


def draw(rng):
    """A pack of faults, shuffled: every kind, and every moment of a kill or a pause."""
    pauses = processes.PAUSES
    pack = [
        *((processes.kill_at, place) for place in processes.KILLS),
        *((getattr(processes, f"pause_{role}"), moment) for role, moment in pauses),
        *[(processes.worker_joins_and_another_leaves,), (processes.two_leaders,)] * 2,
        *((servers.restart, "redis", during) for during in (None, *rng.sample(pauses, 2))),
        (servers.restart, "kafka", rng.choice(pauses)),
        (servers.restart, "kafka", None, signal.SIGTERM, 5),
        *((servers.redis_loses_writes, to) for to in ("second", "models", "terms delivered", "synonyms delivered")),
        *((servers.delivery_fails, topic) for topic in ("vectors", "synonyms", "terms")),
        *((servers.redis_is_lost, services_run) for services_run in (True, False)),
        *((fault,) for fault in (servers.redis_is_full, servers.refresh_fills_redis, servers.kill_everything)),
        *((fault,) for fault in (processes.kill_feed, processes.faust_crashes, messages.away_during_compaction)),
        *((fault,) for fault in (messages.bad_messages, messages.other_partitioner)),
    ]
    rng.shuffle(pack)
    return pack


def inject(arena, count):
    rng, pack = random.Random(arena.rng.random()), []
    while (left := count - arena.struck.total()) > 0:
        afterwards = []
        with arena.under_load():
            for place in range(min(left, _FAULTS_PER_CHECK)):
                pack = pack or draw(rng)
                # These would wipe out the traces of the faults before them, so they follow a check.
                if place and pack[-1][0] in (servers.redis_is_lost, messages.away_during_compaction):
                    break
                fault, *arguments = pack.pop()
                print(time.strftime("%H:%M:%S"), arena.struck.total() + 1, fault.__name__, *arguments, flush=True)
                afterwards.append(fault(arena, *arguments))
        for then in filter(None, afterwards):
            then()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--folder", type=Path, help="an empty folder for the data and the logs, which stay")
    options = parser.parse_args()
    folder, started = options.folder or Path(tempfile.mkdtemp(prefix="glassvec-faults-")), time.monotonic()
    print(f"Seed {options.seed}. The data and the logs are in {folder}.", flush=True)
    with open_arena(folder.absolute(), options.seed) as arena:
        inject(arena, options.faults)
        for kind, count in arena.struck.most_common():
            print(f"{count:5}  {kind}")
        print(
            f"{arena.struck.total()} faults, {arena.load.sent:,} records, {arena.model().number} models, "
            f"{arena.checks} checks passed, in {(time.monotonic() - started) / 60:.0f} minutes."
        )


if __name__ == "__main__":
    main()

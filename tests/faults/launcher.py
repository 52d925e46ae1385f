"""`glassvec` commands in real processes that spring traps on themselves.

A trap is a file called `ROLE|MOMENT|ACTION`. The first process of that role to reach the moment writes its id
in the file's place, and then gets the signal ACTION or, for `RAISE`, an exception.

The processes are forked from one that has imported everything, which saves seconds at each start.
"""

import multiprocessing
import os
import signal
import sys
import threading
from pathlib import Path

from glassvec.broker.sending import Sender
from glassvec.store import tasks
from glassvec_services import faults
from glassvec_services.feed import files
from glassvec_services.refresher import loop, merging, runner
from glassvec_services.worker import app, consumer
from tests.support import observed
from tests.support.cluster import ROOT

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.warm"])
_SHORTER = [
    (app, "_SESSION_SECONDS", 2.0),
    (loop, "_LEASE_SECONDS", 2),
    (loop, "RETRY_SECONDS", 0.25),
    (merging, "SEGMENT_ROWS", 40),
    (runner, "_PATIENCE_SECONDS", 1),
    (tasks, "LEASE_SECONDS", 3),
    (files, "_UNCONFIRMED_RECORDS", 20),
]


def launch(cluster, role, *arguments):
    if str(ROOT) not in (paths := os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*paths, str(ROOT)]))
    command = [role, *map(str, arguments)]
    process = _FORKS.Process(target=_run, args=(command, cluster.env, cluster.folder), name=role, daemon=True)
    process.start()
    return process


class Trap:
    def __init__(self, folder, role, moment, action):
        self._file = folder / "traps" / f"{role}|{moment}|{action}"
        self._file.parent.mkdir(exist_ok=True)
        for earlier in folder.glob(f"{self._file.name}|*"):
            earlier.unlink()
        self._file.touch()

    def victim(self):
        """The id of the process that sprang it, if one has."""
        sprung = next(self._file.parents[1].glob(f"{self._file.name}|*"), None)
        return sprung and int(sprung.name.rpartition("|")[2])


def _run(command, env, folder):
    threading.Thread(target=_end_with_the_test, daemon=True).start()
    with (folder / "services.log").open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    os.environ.clear()
    os.environ.update(env)
    for module, name, value in _SHORTER:
        assert getattr(module, name) > value
        setattr(module, name, value)
    _mark_more_moments()
    faults.observers.append(lambda moment: _spring(folder, command[0], moment))
    sys.argv = ["glassvec", *command]
    observed.main()


def _end_with_the_test():
    multiprocessing.parent_process().join()
    os._exit(1)


def _spring(folder: Path, role, moment):
    if moment.startswith("batch "):
        (folder / f"{os.getpid()}.last").write_text(moment)
    if moment == "count words done":  # A refresher computes tasks only where workers are too few.
        runner.ENOUGH_WORKERS = 100 if any((folder / "traps").glob("refresher|task computed|*")) else 2
    for trap in (folder / "traps").glob(f"{role}|{moment}|*"):
        try:
            trap.rename(folder / f"{trap.name}|{os.getpid()}")
        except FileNotFoundError:  # Another process was first.
            continue
        if (action := trap.name.rpartition("|")[2]) == "RAISE":
            raise RuntimeError(f"a trap at {moment}")
        signal.pthread_kill(threading.get_ident(), signal.Signals[action])


def _mark_more_moments():
    """`TOPIC sending` and `TOPIC delivered` before a send and a commit, and `connecting` and `fetching` in Faust."""
    send, commit, fetch = Sender.send, Sender._commit, consumer.Consumer._getmany

    def sending(self, messages, **options):
        messages = list(messages)
        self.marked = {message.topic for message in messages}
        for topic in self.marked:
            faults.reached(f"{topic} sending")
        send(self, messages, **options)

    def committing(self):
        for topic in self.marked:
            faults.reached(f"{topic} delivered")
        commit(self)

    async def fetching(self, *arguments, **options):
        faults.reached("fetching")
        return await fetch(self, *arguments, **options)

    def connecting(self, transport):
        faults.reached("connecting")
        return connect(self, transport)

    connect, consumer._Thread._create_worker_consumer = consumer._Thread._create_worker_consumer, connecting
    Sender.send, Sender._commit, consumer.Consumer._getmany = sending, committing, fetching

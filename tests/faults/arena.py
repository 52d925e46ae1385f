"""Servers of its own, two workers and two refreshers under load: where faults are injected."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle

import psutil
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from redis import RedisError

from glassvec.store.state import model_state, partition_states
from glassvec_services.local.stack import LocalStack
from tests.faults.launcher import Trap, launch
from tests.faults.load import Load
from tests.support.cluster import ONLY_ON_REQUEST, Cluster

ROLES = ("worker", "worker", "refresher", "refresher")
_PATIENCE_SECONDS = 180


@contextmanager
def open_arena(folder, seed):
    with ExitStack() as cleanup:
        stack = cleanup.enter_context(LocalStack(folder / "home", kafka_properties={"log.cleaner.backoff.ms": "500"}))
        cluster = cleanup.enter_context(closing(Cluster(stack.addresses, folder)))
        arena = cleanup.enter_context(closing(Arena(stack, cluster, seed)))
        arena.load.send(arena.load.new_articles(400))
        arena.start_all()
        arena.check()
        yield arena


class Arena:
    def __init__(self, stack, cluster, seed):
        self.stack, self.cluster, self.store = stack, cluster, cluster.store
        self.rng, self.load = random.Random(seed), Load(cluster, seed)
        self.processes = []
        self._kinds = cycle([("--pvtopic", cluster.pvtopic(seed)), (), ("--vectors", "implicit")])
        self.struck, self.checks = Counter(), 0

    def close(self):
        self.load.close()
        self.kill_all()

    @contextmanager
    def under_load(self):
        """Faults go in the block. After it, every promise must hold."""
        with self.load.running():
            yield
        self.check()

    def check(self):
        self.until_whole()
        self.cluster.refresh()
        self.cluster.fed = [list(self.load.latest.values())]
        self.cluster.check()
        generation = self.model().generation
        keys = [key.decode() for key in self.store.redis.scan_iter(self.store.key("*"), count=1000)]
        litter = [key for key in keys if ":scratch:" in key or (":model:" in key and generation not in key)]
        assert not litter, "an interrupted refresh left something behind"
        self.checks += 1

    def start(self, role):
        """Workers differ in the kinds that they send, so kinds go on and off as partitions change hands."""
        arguments = ("--refresh-every", ONLY_ON_REQUEST) if role == "refresher" else next(self._kinds)
        self.processes.append(launch(self.cluster, role, *arguments))
        return self.processes[-1]

    def start_all(self):
        for role in ROLES:
            self.start(role)

    def end(self, process, number=signal.SIGTERM):
        """End a service for good. Returns its exit status."""
        self.processes.remove(process)
        if process.is_alive():
            os.kill(process.pid, number)
        process.join(60)
        status = process.exitcode
        process.kill()
        return status

    def kill_all(self):
        for process in list(self.processes):
            self.end(process, signal.SIGKILL)

    def run(self, *command):
        """Returns the command's exit status."""
        process = launch(self.cluster, *command)
        self.until(lambda: not process.is_alive(), f"{command[0]} ends")
        return process.exitcode

    def trap(self, role, moment, action):
        return Trap(self.cluster.folder, role, moment, action)

    @contextmanager
    def paused(self, role, moment):
        """Within the block, one process stands still at that moment."""
        pid = self.until(self.trap(role, moment, "SIGSTOP").victim, f"a {role} reaches {moment}")
        process = next(process for process in self.processes if process.pid == pid)
        self.until(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED, "it has stopped")
        try:
            yield process
        finally:
            if process.is_alive():
                os.kill(pid, signal.SIGCONT)

    def until(self, condition, what):
        """Meanwhile a service that was killed is started again. One that ends by itself is a failure."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            for process in [process for process in self.processes if not process.is_alive()]:
                assert self.end(process) == -signal.SIGKILL, f"a {process.name} ended by itself"
                self.start(process.name)
            with suppress(RedisError):
                if result := condition():
                    return result
            assert time.monotonic() < deadline, f"not so after {_PATIENCE_SECONDS} s: {what}"
            time.sleep(0.05)

    def facts(self, role, without=None):
        pids = {process.pid for process in self.processes if process is not without}
        return [facts for facts in self.cluster.services(role) if facts["pid"] in pids]

    def until_error(self, role, text):
        self.until(lambda: any(text in f.get("error", "") for f in self.facts(role)), f"a {role} reports {text}")

    def until_whole(self, without=None):
        """Until every service has started, and the workers have shared out the partitions."""

        def is_whole():
            owned = [facts.get("partitions", []) for facts in self.facts("worker", without)]
            started = len(owned) + len(self.facts("refresher")) == len(set(self.processes) - {without})
            partitions = list(range(self.cluster.deployment.partitions))
            return started and all(owned) and sorted(p for some in owned for p in some) == partitions

        self.until(is_whole, "the partitions are shared out")

    def until_records_flow(self):
        """Until every partition has moved on."""
        before = self.until(self.positions, "Redis answers")
        self.until(lambda: all(map(int.__gt__, self.positions(), before)), "records flow")

    def until_next_model(self):
        before = self.until(self.model, "there is a model").number
        self.until(lambda: self.model().number > before, "a new model is published")

    def positions(self):
        return [state.position for state in partition_states(self.store)]

    def model(self):
        return model_state(self.store).published

    @contextmanager
    def topic_set(self, topic, during, after):
        def alter(configs):
            with closing(KafkaAdminClient(**self.cluster.deployment.kafka_options())) as admin:
                admin.alter_configs([ConfigResource("TOPIC", self.cluster.deployment.topics()[topic], configs)])

        alter(during)
        try:
            yield
        finally:
            alter(after)

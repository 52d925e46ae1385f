"""Kafka and Redis as one unit, with their data in one folder."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from glassvec import locks
from glassvec.errors import GlassvecError
from glassvec.local_stack import Addresses
from glassvec_services.local import kafka_server, ports, programs, redis_server
from glassvec_services.local.child import Child

# Generous, because both servers read their data before they answer.
_START_SECONDS = 900


class LocalStack:
    """A context manager: both servers answer on entry, and are stopped on exit.

    `kafka_properties` and `redis_options` override the servers' settings, in the syntax of their
    configuration files. Kafka listeners are added to the stack's own.
    """

    addresses: Addresses
    kafka: Child
    redis: Child

    def __init__(
        self,
        home: Path,
        say: Callable[[str], None] = lambda _: None,
        *,
        kafka_properties: Mapping[str, str] = {},
        redis_options: Mapping[str, str] = {},
    ) -> None:
        self.home = home.absolute()
        self._say = say
        self._kafka_properties = kafka_properties
        self._redis_options = redis_options

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            try:
                self._start(cleanup)
            except OSError as error:
                raise GlassvecError(
                    f"Could not start Kafka and Redis in {self.home} ({error}). "
                    "Set GLASSVEC_HOME to a folder that you can write to."
                ) from error
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wait_until_ready(self) -> None:
        """Return when both servers answer. Call it after restarting one."""
        deadline = time.monotonic() + _START_SECONDS
        logs = self.home / "logs"
        while not (redis_server.answers(self._ports.redis) and kafka_server.answers(self._ports.kafka)):
            for server in (self.redis, self.kafka):
                if not server.alive():
                    raise GlassvecError(
                        f"{server.name} stopped with status {server.returncode}. See its logs in {logs}."
                    )
            if time.monotonic() > deadline:
                raise GlassvecError(f"Kafka or Redis gave no answer in {_START_SECONDS} s. See {logs}.")
            time.sleep(0.05)

    def _start(self, cleanup: ExitStack) -> None:
        lock = self._claim_home(cleanup)
        found = programs.fetch(self._say)
        self._say(f"Starting Kafka and Redis in {self.home}")
        self._ports = ports.choose(self.home)
        self.addresses = self._ports.addresses()

        self.redis = redis_server.prepare(found, self.home, self._ports.redis, self._redis_options, lock)
        cleanup.callback(self.redis.stop)
        self.redis.start()
        self.kafka = kafka_server.prepare(found, self.home, self._ports, self._kafka_properties, lock)
        cleanup.callback(self.kafka.stop)
        self.kafka.start()

        self.wait_until_ready()
        cleanup.enter_context(ports.announce(self.home, self._ports))

    def _claim_home(self, cleanup: ExitStack) -> int:
        """Take two locks: one that is ours alone, and one, returned, for the servers to inherit.

        The servers of a killed stack die a moment after it. The second lock waits for that.
        """
        self.home.mkdir(parents=True, exist_ok=True)
        owner = cleanup.enter_context((self.home / "stack.lock").open("ab"))
        if not locks.acquire(owner, patience=2):
            raise GlassvecError(
                f"glassvec is already running in {self.home}. Stop it, or set GLASSVEC_HOME to another folder."
            )
        servers = cleanup.enter_context((self.home / "servers.lock").open("ab"))
        if not locks.acquire(servers, patience=30):
            raise GlassvecError(
                f"A Kafka or Redis of an earlier run still uses {self.home}. "
                f"Stop the process that holds {servers.name} open."
            )
        return servers.fileno()

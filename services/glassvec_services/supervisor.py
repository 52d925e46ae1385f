"""Running every service from one process, as `up` and `demo` do."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.store.control import Control
from glassvec_services.local.child import Child
from glassvec_services.local.stack import LocalStack
from glassvec_services.servers import open_store
from glassvec_services.troubles import log

_READY_SECONDS = 180
_LONGEST_PAUSE = 30
NICENESS = 5
_NOT_INHERITED = {f"GLASSVEC_{name}" for name in ("METRICS_PORT", "MODEL", "ARTICLES", "HOST", "PORT", "NAMES")}
"""The services cannot share one port, and the API must serve their model, at the address that it is given."""


class Supervisor:
    """Starts again any of its processes that ends."""

    def __init__(self, deployment: Deployment, servers: Sequence[Child]) -> None:
        self.deployment, self._watched, self._services = deployment, list(servers), list[Child]()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._watcher.start()

    def launch(
        self, command: str, settings: Mapping[str, object], pass_fds: Sequence[int] = (), *, yielding: bool = False
    ) -> Child:
        """Settings go by the environment, where other users cannot see a password.

        A `yielding` process has a lower priority, so that the API and the servers answer while it fills the cores.
        """
        given = {**asdict(self.deployment), **settings}
        environment = {f"GLASSVEC_{k.upper()}": str(v) for k, v in given.items() if v not in (None, "")}
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        argv = [
            *(("nice", "-n", str(NICENESS)) if yielding else ()),
            sys.executable,
            "-P",
            "-m",
            "glassvec_services",
            *command.split(),
        ]
        child = Child(command, argv, env=inherited | environment, pass_fds=pass_fds)
        child.start()
        self._services.append(child)
        return child

    def wait_until_ready(self) -> None:
        """Until a refresher runs and the workers have taken every partition. From then on they are watched."""
        store, origin = open_store(self.deployment)
        deadline = time.monotonic() + _READY_SECONDS
        with closing(store):
            while True:
                if ended := [child.name for child in self._services if not child.alive()]:
                    raise GlassvecError(f"The {ended[0]} stopped as it started. Its message is above.")
                running = Control(store).services()
                is_here = {child.pid for child in self._services} <= {facts["pid"] for facts in running}
                taken = {partition for facts in running for partition in facts.get("partitions", ())}
                if is_here and len(taken) == origin.partitions:
                    break
                if time.monotonic() > deadline:
                    raise GlassvecError(f"The workers did not take their partitions in {_READY_SECONDS} s.")
                time.sleep(0.1)
        self._watched += self._services

    def close(self) -> None:
        self._stopping.set()
        self._watcher.join()
        for child in self._services:
            child.terminate()
        for child in self._services:
            child.stop()

    def _watch(self) -> None:
        starts: dict[Child, tuple[float, float]] = {}
        while not self._stopping.wait(0.2):
            for child in list(self._watched):
                started, pause = starts.get(child, (-_LONGEST_PAUSE, 1.0))
                lived = time.monotonic() - started
                if not child.alive() and lived >= pause:
                    log.warning("The %s ended with status %s. Starting it again.", child.name, child.returncode)
                    starts[child] = (
                        time.monotonic(),
                        1 if lived > 2 * _LONGEST_PAUSE else min(2 * pause, _LONGEST_PAUSE),
                    )
                    try:
                        child.start()
                    except (GlassvecError, OSError) as error:  # Out of memory or of processes, for now.
                        log.warning("%s", error)


@contextmanager
def supervising(deployment: Deployment, home: Path, say: Callable[[str], None]) -> Iterator[Supervisor]:
    """A supervisor for the configured servers, or for the local stack in `home`, which it starts."""
    with ExitStack() as cleanup:
        servers = []
        if not (deployment.kafka or deployment.redis):
            stack = cleanup.enter_context(LocalStack(home, say))
            deployment, servers = replace(deployment, **asdict(stack.addresses)), [stack.kafka, stack.redis]
        yield cleanup.enter_context(closing(Supervisor(deployment, servers)))

"""What every long-running service does: log, say that it is there, outlast outages, and stop in order."""

import os
import signal
import socket
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka.errors import AuthorizationError, KafkaError
from redis import AuthenticationError, RedisError
from redis.exceptions import NoPermissionError

from glassvec.broker.topics import BrokerUnreachable
from glassvec.deployment import Deployment
from glassvec.store.connection import Origin, Store
from glassvec.store.control import Control
from glassvec_services import heap, logs
from glassvec_services.endpoint import Endpoint
from glassvec_services.health import TURN_SECONDS, Liveness
from glassvec_services.metrics import Role
from glassvec_services.servers import PASSING, open_store
from glassvec_services.troubles import RETRY_SECONDS, Troubles
from glassvec_services.troubles import log as log
from glassvec_services.watch import Watch

_REFUSALS = (AuthenticationError, NoPermissionError, AuthorizationError)
_START_SECONDS = 60
_STOP_SECONDS = 20
_UNREADY_SECONDS = 30
_HUNG_SECONDS = 60


class Stopping(Exception):
    """The process was told to stop in the middle of work that the next one can finish."""


class Service:
    def __init__(self, role: Role, deployment: Deployment, endpoint: Endpoint) -> None:
        self.deployment, self.stopping = deployment, threading.Event()
        self.id = uuid.uuid4().hex
        self.facts: dict[str, Any] = {"role": role, "host": socket.gethostname(), "pid": os.getpid()}
        """What `glassvec status` shows of this process."""
        self.troubles = Troubles(self.facts)
        self.each_second: list[Callable[[], None]] = []
        self.liveness, self._watch, self._is_running = Liveness(), Watch(deployment), False
        logs.context["service"] = role
        self.facts["metrics"] = endpoint.serve(role, self._watch, alive=self.liveness.problems, ready=self._unready)
        self.store, self.origin = self._open()
        self.control = Control(self.store)

    def _open(self) -> tuple[Store, Origin]:
        """The servers may be starting at the same time as this process."""
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                return open_store(self.deployment)
            except (RedisError, KafkaError, BrokerUnreachable) as error:
                if isinstance(error, _REFUSALS) or time.monotonic() > deadline:
                    raise
                log.warning("Waiting for Kafka and Redis: %s", error)
                time.sleep(2 * RETRY_SECONDS)

    def _unready(self) -> list[str]:
        """One that stands by, or has no partition, is ready: it could take over."""
        if self.stopping.is_set() or not self._is_running:
            return ["Stopping." if self.stopping.is_set() else "Starting."]
        facts = dict(self.facts)
        failing = [f"Failing: {facts.get('error')}"] if facts.get("failing_seconds", 0) > _UNREADY_SECONDS else []
        return self._watch.problems() + self.liveness.problems() + failing

    def pause(self, loop: str, seconds: float) -> bool:
        """Wait, however long, without seeming to hang. Whether the service is stopping."""
        self.liveness.progress(loop, seconds + TURN_SECONDS)
        return self.stopping.wait(seconds)

    @contextmanager
    def running(self) -> Iterator[None]:
        """SIGTERM and Ctrl-C set `stopping`, so that the work in hand can finish."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stopping.set())
        done = threading.Event()
        heart = threading.Thread(target=self._beat, args=[done], name="heartbeat", daemon=True)
        heart.start()
        threading.Thread(target=self._end_if_hung, args=[done], name="watchdog", daemon=True).start()
        threading.Thread(target=heap.trim_until, args=[done], name="heap", daemon=True).start()
        sys.excepthook = lambda _, error, __: log.critical("An unexpected error ends this process.", exc_info=error)
        self._is_running = True
        log.info("The %s is running. Metrics: %s", self.facts["role"], self.facts["metrics"])
        try:
            yield
        finally:
            done.set()
            heart.join(2)
            with suppress(RedisError):
                self.control.withdraw(self.id)

    def bound_the_stop(self) -> None:
        """End the process if it outlives `stopping` by long, in a client's call or a thread that never returns."""

        def end() -> None:
            self.stopping.wait()
            time.sleep(_STOP_SECONDS)
            log.error("The %s did not stop in %d s, and ends now. Nothing is lost.", self.facts["role"], _STOP_SECONDS)
            os._exit(1)

        threading.Thread(target=end, name="stop", daemon=True).start()

    def _end_if_hung(self, done: threading.Event) -> None:
        """Compose and systemd restart only what ends. Looks are counted, so a paused process gets its time too."""
        looks = 0
        while not done.wait(1):
            problems = self.liveness.problems()
            if (looks := looks + 1 if problems else 0) > _HUNG_SECONDS:
                stacks = {str(n): "".join(traceback.format_stack(at)) for n, at in sys._current_frames().items()}
                log.critical(
                    "%s Ending now. Nothing is lost.", " ".join(problems), extra={"fields": {"stacks": stacks}}
                )
                os._exit(1)

    def announce(self) -> None:
        self.control.announce(self.id, dict(self.facts))

    def _beat(self, done: threading.Event) -> None:
        while not done.is_set():
            for duty in (self.announce, *self.each_second):
                with suppress(*PASSING):
                    duty()
            done.wait(1)

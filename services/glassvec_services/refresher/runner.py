"""Offering the tasks of one attempt at a refresh, and collecting their results. Several threads may do so at once."""

import threading
import time
from collections.abc import Callable, Iterator

from glassvec.arrays import Arrays, to_lines, unpack
from glassvec.parallel import THREADS
from glassvec.refresh.job import Step, describe, scratch_group
from glassvec.store.blobs import RedisBlobs
from glassvec.store.fence import Fence
from glassvec.store.state import ModelState
from glassvec.store.tasks import Task
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.service import Service, Stopping
from glassvec_services.tasks import FAILURE, TaskRunner

ENOUGH_WORKERS = THREADS
"""With fewer, the refresher computes tasks too. One more process on busy cores would only repeat their set-up."""
_PATIENCE_SECONDS = 10
"""It also does once it has waited this long for a task. So it meets what stops the workers, such as a full Redis."""
_LOOK_SECONDS = 0.01
_TEND_SECONDS = 0.2


class RefreshFailed(Exception):
    pass


class SharedRunner:
    def __init__(
        self, service: Service, tasks: TaskRunner, fence: Fence[ModelState], attempt: str, tend: Callable[[], None]
    ) -> None:
        """`tend` is called every so often, by one thread at a time."""
        assert fence.state.pending
        self._service, self._tasks, self._fence, self._tend = service, tasks, fence, tend
        self._attempt, self._generation = attempt, fence.state.pending.generation
        self._blobs = RedisBlobs(service.store, attempt)
        self._tending, self._computing = threading.Lock(), threading.Lock()
        self._tended, self._helps = 0.0, False

    def __call__(self, step: Step, count: int, /, *arguments: str) -> Iterator[Arrays]:
        name, queue, scratch = describe(step.__name__, arguments), self._tasks.tasks, scratch_group(self._generation)
        tasks = [Task(self._attempt, self._generation, step.__name__, list(arguments), n) for n in range(count)]
        with metrics.STEP_SECONDS.labels(name).time():
            with self._fence.commit() as pipe:
                if tasks:
                    pipe.zadd(queue.key, queue.offers(tasks))
            for task in tasks:
                self._service.facts["step"] = name
                self._look_around()
                impatient = time.monotonic() + _PATIENCE_SECONDS
                while queue.is_open(task):
                    if not ((self._helps or time.monotonic() > impatient) and self._compute_one()):
                        time.sleep(_LOOK_SECONDS)
                    self._look_around()
                self._fence.check()
                result = unpack(self._blobs.get(scratch, task.id))
                if FAILURE in result:
                    raise RefreshFailed(f"{name} failed: {to_lines(result[FAILURE])[0]}")
                self._blobs.drop(scratch, [task.id])
                yield result
        reached(f"{name} done")

    def _look_around(self) -> None:
        if self._service.stopping.is_set():
            raise Stopping
        with self._tending:
            if time.monotonic() - self._tended > _TEND_SECONDS:
                self._tend()
                roles = [facts["role"] for facts in self._service.control.services()]
                self._tended, self._helps = time.monotonic(), roles.count("worker") < ENOUGH_WORKERS

    def _compute_one(self) -> bool:
        if not self._computing.acquire(blocking=False):
            return False
        try:
            return self._tasks.run_one()
        finally:
            self._computing.release()

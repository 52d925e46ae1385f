"""Computing refresh tasks. Workers do it on a thread of their own, and the refresher where they are few."""

import time

from redis import RedisError

import glassvec.refresh.pipeline
import glassvec.refresh.synonyms  # noqa: F401  (Importing these registers every step.)
from glassvec.arrays import from_lines, pack
from glassvec.refresh.job import STEPS, Job, describe, scratch_group
from glassvec.store.blobs import Missing, RedisBlobs
from glassvec.store.fence import Fenced
from glassvec.store.models import load_plan
from glassvec.store.tasks import Task, Tasks
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.health import COMPUTING_SECONDS
from glassvec_services.service import Service, log

FAILURE = "failure"
"""The name of the only array in the result of a task that failed. It holds the reason."""


class TaskRunner:
    def __init__(self, service: Service) -> None:
        self._store, self.tasks = service.store, Tasks(service.store)
        self._liveness = service.liveness
        self._job: tuple[str, Job] | None = None
        self._leased: Task | None = None
        service.each_second.append(self._renew)

    def job(self, attempt: str, generation: str) -> Job:
        if self._job is None or self._job[0] != attempt:
            self._job = attempt, Job(load_plan(self._store, generation), RedisBlobs(self._store, attempt))
        return self._job[1]

    def follow_attempt(self) -> bool:
        """Whether a refresh is under way. What was loaded for any other is let go."""
        attempt = self._store.redis.get(self._store.key("attempt"))
        if self._job and attempt != self._job[0].encode():
            self._job = None
        return attempt is not None

    def run_one(self) -> bool:
        """Whether there was a task to run."""
        if (task := self.tasks.lease()) is None:
            return False
        self._leased, started = task, time.thread_time()
        try:
            try:
                with self._liveness.during("a refresh task", COMPUTING_SECONDS):
                    result = STEPS[task.step](self.job(task.attempt, task.generation), task.number, *task.arguments)
                metrics.TASKS.labels(task.step).inc()
            except (Fenced, RedisError):  # The lease runs out, and the task is tried again.
                raise
            except Exception as error:  # The refresher reports it, and starts over.
                if not isinstance(error, Missing):
                    log.exception("The task %s %d failed", task.step, task.number)
                result = {FAILURE: from_lines([repr(error)])}
            reached("task computed")
            RedisBlobs(self._store, task.attempt).put(scratch_group(task.generation), task.id, pack(result))
            self.tasks.finish(task)
            metrics.TASK_SECONDS.labels(describe(task.step, task.arguments)).inc(time.thread_time() - started)
        except Fenced:
            pass  # The attempt is over, and its tasks are gone with it.
        finally:
            self._leased = None
        return True

    def _renew(self) -> None:
        if task := self._leased:
            self.tasks.renew(task)

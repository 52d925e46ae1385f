"""A refresh in one process: values in a dict, and tasks on threads."""

from collections.abc import Iterator

from glassvec.arrays import Arrays
from glassvec.parallel import in_threads
from glassvec.progress import Progress, silent
from glassvec.refresh.job import Job, Runner, Step, describe


class MemoryBlobs:
    def __init__(self) -> None:
        self._values: dict[tuple[str, str], bytes] = {}

    def get(self, group: str, name: str) -> bytes:
        return self._values[group, name]

    def put(self, group: str, name: str, data: bytes) -> None:
        self._values[group, name] = data


def thread_runner(job: Job, progress: Progress = silent) -> Runner:
    def run(step: Step, tasks: int, *arguments: str) -> Iterator[Arrays]:
        with progress(describe(step, arguments), tasks) as advance:
            for result in in_threads(lambda task: step(job, task, *arguments), range(tasks)):
                advance(1)
                yield result

    return run

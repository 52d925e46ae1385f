"""A refresh in one process: values in a temporary file, and tasks on threads."""

import os
import threading
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile, gettempdir

from glassvec.arrays import Arrays
from glassvec.errors import GlassvecError
from glassvec.parallel import in_threads
from glassvec.progress import Progress, silent
from glassvec.refresh.job import Job, Runner, Step, describe

_IN_MEMORY = 16 << 20


class LocalBlobs:
    """Beyond a few megabytes, the values go to a temporary file that has no name and so cannot be left behind."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[tuple[str, str], tuple[int, int]] = {}
        self._lock = threading.Lock()

    def get(self, group: str, name: str) -> bytes:
        start, size = self._places[group, name]
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def put(self, group: str, name: str, data: bytes) -> None:
        with self._lock:
            try:
                self._places[group, name] = self._file.seek(0, os.SEEK_END), self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise GlassvecError(f"{gettempdir()}: {error.strerror}. Set TMPDIR to a folder with room.") from None

    def drop(self, group: str, names: Collection[str]) -> None:
        for name in names:
            del self._places[group, name]


def thread_runner(job: Job, progress: Progress = silent) -> Runner:
    showing = threading.Lock()

    def run(step: Step, tasks: int, *arguments: str) -> Iterator[Arrays]:
        with ExitStack() as shown:
            advance = shown.enter_context(silent("", tasks))
            if showing.acquire(blocking=False):  # Of two steps at once, one has a bar.
                shown.callback(showing.release)
                advance = shown.enter_context(progress(describe(step.__name__, arguments), tasks))
            for result in in_threads(lambda task: step(job, task, *arguments), range(tasks)):
                advance(1)
                yield result

    return run

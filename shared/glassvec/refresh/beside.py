"""Two lines of a refresh at once, so that workers have tasks of one while the refresher thinks about the other."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from glassvec.arrays import Arrays
from glassvec.refresh.job import Runner, Step

T = TypeVar("T")


@contextmanager
def beside(run: Runner, work: Callable[[Runner], T]) -> Iterator[Callable[[], T]]:
    """Start the work on a thread, and give a function that waits for its result.

    Leaving early stops it at its next result, and waits for that: nothing of a failed refresh runs on.
    """
    is_left = threading.Event()

    def until_left(step: Step, tasks: int, *arguments: str) -> Iterator[Arrays]:
        for result in run(step, tasks, *arguments):
            if is_left.is_set():
                raise CancelledError
            yield result

    with ThreadPoolExecutor(1, "beside") as pool:
        try:
            yield pool.submit(work, until_left).result
        finally:
            is_left.set()

"""Two lines of a refresh at once, so that workers have tasks of one while the refresher thinks about the other."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import TypeVar

from glassvec.arrays import Arrays
from glassvec.refresh.job import Runner, Step

T = TypeVar("T")


@contextmanager
def beside(run: Runner, work: Callable[[Runner], T]) -> Iterator[Callable[[], T]]:
    """Start the work on a thread, and give a function that waits for its result.

    Leaving early stops it at its next result. An error waits for that, so that nothing of a failed refresh runs on.
    Ctrl-C does not wait.
    """
    is_left, outcome = threading.Event(), Future[T]()

    def until_left(step: Step, tasks: int, *arguments: str) -> Iterator[Arrays]:
        for result in run(step, tasks, *arguments):
            if is_left.is_set():
                raise CancelledError
            yield result

    def attempt() -> None:
        try:
            outcome.set_result(work(until_left))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, name="beside", daemon=True)
    thread.start()
    try:
        yield outcome.result
    except Exception:
        is_left.set()
        thread.join()
        raise
    finally:
        is_left.set()

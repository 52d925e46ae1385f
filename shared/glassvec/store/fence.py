"""State that one process at a time may change, even if it slept through being replaced."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Generic, TypeVar

from redis import ResponseError, WatchError

from glassvec.store.connection import Store
from glassvec.store.state import State

S = TypeVar("S", bound=State)


class Fenced(Exception):
    """Another process took over, Redis went back in time, or a write got no answer. Start again from Redis."""


class Fence(Generic[S]):
    """Holds a state as this process last wrote it. Any other stored value means that it is no longer ours."""

    def __init__(self, store: Store, key: str, kind: type[S]) -> None:
        """Take the state over from whoever had it."""
        self._redis, self._key, self._lock = store.redis, key, threading.RLock()
        with watching(self._redis, key, store.key("origin")) as pipe:
            store.origin()
            self.state: S = replace(kind.from_bytes(pipe.get(key)), owner=uuid.uuid4().hex)
            pipe.multi()
            pipe.set(key, self.state.to_bytes()).execute()

    @contextmanager
    def commit(self, **changes: Any) -> Iterator[Any]:
        """A pipeline whose commands are applied together with these changes to the state, or not at all."""
        with self._lock:
            state = replace(self.state, **changes)
            with watching(self._redis, self._key) as pipe:
                self._check(pipe.get(self._key))
                pipe.multi()
                yield pipe
                pipe.set(self._key, state.to_bytes()).execute()
            self.state = state

    def check(self) -> None:
        with self._lock:
            self._check(self._redis.get(self._key))

    def read(self, commands: Callable[[Any], object]) -> list[Any]:
        """The results of the commands, from a moment at which the state was ours."""
        pipe = self._redis.pipeline().get(self._key)
        commands(pipe)
        with self._lock:
            stored, *results = pipe.execute()
            self._check(stored)
        return list(results)

    def _check(self, stored: bytes | None) -> None:
        if stored != self.state.to_bytes():
            raise Fenced(f"{self._key} is no longer as this process left it")


@contextmanager
def watching(redis: Any, key: str, *others: str) -> Iterator[Any]:
    """A pipeline whose transaction fails if any of these keys changes first."""
    try:
        with redis.pipeline() as pipe:
            pipe.watch(key, *others)
            yield pipe
    except WatchError as error:
        raise Fenced(f"a write that depends on {key} was cut short ({error})") from None
    except ResponseError as error:  # The client puts the command first, binary values included.
        error.args = (str(error).rpartition("caused error: ")[2],)
        raise

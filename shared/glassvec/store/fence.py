"""State that one process at a time may change, even if it slept through being replaced."""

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
        self._redis, self._key = store.redis, key
        with self._watching(store.key("origin")) as pipe:
            store.origin()
            self.state: S = replace(kind.from_bytes(pipe.get(key)), owner=uuid.uuid4().hex)
            pipe.multi()
            pipe.set(key, self.state.to_bytes()).execute()

    @contextmanager
    def commit(self, **changes: Any) -> Iterator[Any]:
        """A pipeline whose commands are applied together with these changes to the state, or not at all."""
        state = replace(self.state, **changes)
        with self._watching() as pipe:
            self._check(pipe.get(self._key))
            pipe.multi()
            yield pipe
            pipe.set(self._key, state.to_bytes()).execute()
        self.state = state

    def check(self) -> None:
        self._check(self._redis.get(self._key))

    def read(self, commands: Callable[[Any], object]) -> list[Any]:
        """The results of the commands, from a moment at which the state was ours."""
        pipe = self._redis.pipeline().get(self._key)
        commands(pipe)
        stored, *results = pipe.execute()
        self._check(stored)
        return list(results)

    def _check(self, stored: bytes | None) -> None:
        if stored != self.state.to_bytes():
            raise Fenced(f"{self._key} is no longer as this process left it")

    @contextmanager
    def _watching(self, *others: str) -> Iterator[Any]:
        try:
            with self._redis.pipeline() as pipe:
                pipe.watch(self._key, *others)
                yield pipe
        except WatchError as error:
            raise Fenced(f"a write to {self._key} was cut short ({error})") from None
        except ResponseError as error:  # The client puts the command first, binary values included.
            error.args = (str(error).rpartition("caused error: ")[2],)
            raise

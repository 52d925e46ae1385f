"""State that one process at a time may change, even if it slept through being replaced."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from redis import ResponseError, WatchError

from glassvec.store.connection import Store


class Fenced(Exception):
    """Another process took over, Redis went back in time, or a write got no answer. Start again from Redis."""


class Fence:
    """Holds the value of a key as this process last wrote it. Any other value means it is no longer ours."""

    def __init__(self, store: Store, key: str, take_over: Callable[[bytes | None], bytes]) -> None:
        """`take_over` turns the stored value into one that names this process as its owner."""
        self._redis, self._key = store.redis, key
        with self._watching(store.key("origin")) as pipe:
            store.origin()
            self._value = take_over(pipe.get(key))
            pipe.multi()
            pipe.set(key, self._value).execute()

    @contextmanager
    def changing(self, value: bytes) -> Iterator[Any]:
        """A pipeline whose commands are applied together with the new value, or not at all."""
        with self._watching() as pipe:
            self._check(pipe.get(self._key))
            pipe.multi()
            yield pipe
            pipe.set(self._key, value).execute()
        self._value = value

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
        if stored != self._value:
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

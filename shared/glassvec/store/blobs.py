"""Large values in Redis: a hash for each group, with each value in pieces that do not hold Redis up."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from glassvec.store.connection import Store
from glassvec.store.fence import Fenced, watching

_PIECE = (1 << 18) - 64
"""With Redis's header it just fills a size class of the allocator. Values of any size would waste a tenth."""
_PIECES_A_COMMAND = 8
_HEADER = 4
_DROP = """#!lua flags=allow-oom
for _, name in ipairs(ARGV) do
    local n = 0
    while redis.call('HDEL', KEYS[1], name .. '#' .. n) == 1 do n = n + 1 end
end
"""


class Missing(Exception):
    """A value is gone, most likely because a newer model or a merged segment has replaced it."""


def fields_of(name: str, data: bytes) -> dict[str, Any]:
    """The pieces of a value. The first one starts with the number of them all, and comes last here."""
    view, count = memoryview(data), max(-(-len(data) // _PIECE), 1)
    further = {f"{name}#{n}": view[n * _PIECE : (n + 1) * _PIECE] for n in range(1, count)}
    return further | {f"{name}#0": count.to_bytes(_HEADER) + view[:_PIECE]}


def drop(client: Any, key: str, names: Collection[str]) -> None:
    """The client may be a pipeline."""
    client.eval(_DROP, 1, key, *names)


class RedisBlobs:
    def __init__(self, store: Store, attempt: str = "") -> None:
        """Writing works only while `attempt` is the refresh in progress, so a latecomer leaves no litter."""
        self._store, self._attempt = store, attempt

    def get(self, group: str, name: str) -> bytes:
        pieces = self._pieces(group, name, 0)
        count = int.from_bytes(pieces[0][:_HEADER]) if pieces[0] else 1
        while len(pieces) < count:
            pieces += self._pieces(group, name, len(pieces))
        if None in pieces[:count]:
            raise Missing(f"{name} of {group} is not in Redis")
        return b"".join([memoryview(pieces[0])[_HEADER:], *pieces[1:count]])

    def put(self, group: str, name: str, data: bytes) -> None:
        fields = list(fields_of(name, data).items())
        for at in range(0, len(fields), _PIECES_A_COMMAND):
            with self._during_attempt() as pipe:
                pipe.hset(self._store.key(group), mapping=dict(fields[at : at + _PIECES_A_COMMAND]))

    def drop(self, group: str, names: Collection[str]) -> None:
        for name in names:
            with self._during_attempt() as pipe:
                drop(pipe, self._store.key(group), [name])

    def _pieces(self, group: str, name: str, first: int) -> list[Any]:
        fields = [f"{name}#{n}" for n in range(first, first + _PIECES_A_COMMAND)]
        return list(self._store.redis.hmget(self._store.key(group), fields))

    @contextmanager
    def _during_attempt(self) -> Iterator[Any]:
        """A script would be one round trip, but it copies and hashes every byte of its arguments."""
        with watching(self._store.redis, self._store.key("attempt")) as pipe:
            if pipe.get(self._store.key("attempt")) != self._attempt.encode():
                raise Fenced("this attempt at a refresh is over")
            pipe.multi()
            yield pipe
            pipe.execute()

"""The tasks of the refresh in progress. Any process may lease one; a lease that is not renewed runs out."""

from typing import NamedTuple

import orjson

from glassvec.store.connection import Store

LEASE_SECONDS = 8

# A task's score is when its lease ends.
_LEASE = """
local now = tonumber(redis.call('TIME')[1])
local task = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, 1)[1]
if task then redis.call('ZADD', KEYS[1], now + ARGV[1], task) end
return task
"""


class Task(NamedTuple):
    attempt: str
    generation: str
    step: str
    arguments: list[str]
    number: int

    @property
    def id(self) -> str:
        return orjson.dumps(list(self)).decode()


class Tasks:
    def __init__(self, store: Store) -> None:
        self._store, self.key = store, store.key("tasks")
        self._lease = store.redis.register_script(_LEASE)

    @staticmethod
    def offers(tasks: list[Task]) -> dict[str, int]:
        """Scores for new tasks: long past, and in order."""
        return {task.id: task.number for task in tasks}

    def lease(self) -> Task | None:
        found = self._lease([self.key], [LEASE_SECONDS])
        return Task(*orjson.loads(found)) if found else None

    def renew(self, task: Task) -> None:
        self._store.redis.zadd(self.key, {task.id: self._store.now() + LEASE_SECONDS}, xx=True)

    def finish(self, task: Task) -> None:
        self._store.redis.zrem(self.key, task.id)

    def is_open(self, task: Task) -> bool:
        return self._store.redis.zscore(self.key, task.id) is not None

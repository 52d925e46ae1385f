"""What operators and services tell one another: requests, holds, and who is running."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from glassvec.store.connection import Store

PRESENCE_SECONDS = 8
# A service has to be able to report that Redis is full.
_ANNOUNCE = """#!lua flags=allow-oom
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
"""


class Reembedding(NamedTuple):
    id: str
    pmids: list[int] | None
    """None is every article of the partition."""
    rate: float
    """Articles a second, for this partition."""


@dataclass(frozen=True)
class Control:
    store: Store

    def request_refresh(self) -> int:
        """The request is met when the model's state has `answered` it."""
        return int(self.store.redis.incr(self.store.key("refresh-requests")))

    def refresh_requests(self) -> int:
        return int(self.store.redis.get(self.store.key("refresh-requests")) or 0)

    @property
    def attempts_key(self) -> str:
        return self.store.key("refresh-attempts")

    def refresh_attempts(self) -> int:
        """Attempts begun since the last publication. Unlike a metric, it outlives a refresher that crashes."""
        return int(self.store.redis.get(self.attempts_key) or 0)

    def note_feed_progress(self, progress: dict[str, Any]) -> None:
        """It stays when the follower ends, so that the data is then seen to age."""
        self.store.redis.set(self.store.key("feed"), orjson.dumps(progress))

    def feed_progress(self) -> dict[str, Any] | None:
        progress: dict[str, Any] | None = orjson.loads(self.store.redis.get(self.store.key("feed")) or "null")
        return progress

    def hold(self, held: bool) -> None:
        self.store.redis.set(self.store.key("held"), int(held))

    def is_held(self) -> bool:
        return bool(self.store.redis.get(self.store.key("held")) == b"1")

    def reembeddings_key(self, partition: int) -> str:
        return self.store.key("reembed", partition)

    def request_reembedding(self, requests: dict[int, Reembedding]) -> None:
        pipe = self.store.redis.pipeline()
        for partition, request in requests.items():
            pipe.rpush(self.reembeddings_key(partition), orjson.dumps(list(request)))
        pipe.execute()

    def reembeddings(self, partition: int) -> list[Reembedding]:
        """A partition's open requests. The first is being served."""
        requests = self.store.redis.lrange(self.reembeddings_key(partition), 0, -1)
        return [Reembedding(*orjson.loads(request)) for request in requests]

    def announce(self, service: str, facts: dict[str, Any]) -> None:
        """Say that a service is running. It has to say so again within `PRESENCE_SECONDS`."""
        until = self.store.now() + PRESENCE_SECONDS
        self.store.redis.eval(_ANNOUNCE, 1, self.store.key("services"), service, orjson.dumps([until, facts]))

    def withdraw(self, service: str) -> None:
        self.store.redis.hdel(self.store.key("services"), service)

    def services(self) -> list[dict[str, Any]]:
        """What each running service last said of itself. Each names its `role`."""
        now, running = self.store.now(), []
        for service, value in sorted(self.store.redis.hgetall(self.store.key("services")).items()):
            until, facts = orjson.loads(value)
            if until > now:
                running.append(facts)
            else:
                self.withdraw(service)
        return running

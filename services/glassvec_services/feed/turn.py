"""Followers take turns, so that two of them do not send everything twice."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from glassvec_services.service import Service

_LEASE_SECONDS = 5


class Turn:
    """A lease that the heartbeat renews. It only saves work: nothing goes wrong if two followers think it theirs."""

    def __init__(self, service: Service) -> None:
        key = service.store.key("feed-lease")
        self._lock = service.store.redis.lock(key, timeout=_LEASE_SECONDS, blocking=False, thread_local=False)
        service.each_second.append(self._renew)

    @contextmanager
    def taken(self) -> Iterator[bool]:
        """Whether it is ours. It is given up after each round, so a follower that is stuck holds up no other."""
        try:
            yield bool(self._lock.acquire())
        finally:
            with suppress(RedisError):
                self._lock.release()

    def is_ours(self) -> bool:
        return bool(self._lock.owned())

    def _renew(self) -> None:
        if self.is_ours():
            self._lock.reacquire()

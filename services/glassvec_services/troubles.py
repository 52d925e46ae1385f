"""Errors that may pass: say so without flooding the log, and try again less and less often."""

import logging
import time
from dataclasses import dataclass
from typing import Any

log = logging.getLogger("glassvec")

RETRY_SECONDS = 1.0
_LONGEST_PAUSE = 30
_REPEAT_SECONDS = 60


@dataclass
class _Trouble:
    began: float
    logged: float = float("-inf")
    kind: type[Exception] | None = None


class Troubles:
    """For one thread. The last error goes into `facts`, with how long its subject has been failing."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self._facts, self._open = facts, dict[str, _Trouble]()

    def report(self, subject: str, error: Exception) -> float:
        """Returns how long to pause. A try may send or compute much before it fails, so the pauses grow."""
        now = time.monotonic()
        trouble = self._open.setdefault(subject, _Trouble(now))
        if type(error) is not trouble.kind or now - trouble.logged > _REPEAT_SECONDS:
            log.warning("%s will start again from what Redis holds: %s", subject, error)
            trouble.logged, trouble.kind = now, type(error)
        self._facts.update(error=str(error), failing_seconds=now - trouble.began)
        return min(max((now - trouble.began) / 4, RETRY_SECONDS), _LONGEST_PAUSE)

    def end(self, subject: str) -> None:
        if trouble := self._open.pop(subject, None):
            log.info("%s is out of trouble after %.0f s.", subject, time.monotonic() - trouble.began)
            if not self._open:
                del self._facts["error"], self._facts["failing_seconds"]

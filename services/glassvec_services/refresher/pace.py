"""How fast the workers are going, for the estimates of `glassvec status`."""

from collections import deque

_LOOKS = 120
"""One is taken each second."""
_LEAST_SECONDS = 2


class Pace:
    """Of a count that grows. Time before the work began is left out, or its first estimates would be far too long."""

    def __init__(self) -> None:
        self._looks: deque[tuple[float, int]] = deque(maxlen=_LOOKS)

    def per_second(self, now: float, count: int) -> float:
        if self._looks and count < self._looks[-1][1]:  # A restore, or a new backlog.
            self._looks.clear()
        self._looks.append((now, count))
        while len(self._looks) > 1 and self._looks[0][1] == self._looks[1][1]:
            self._looks.popleft()
        since, before = self._looks[0]
        return (count - before) / (now - since) if now - since >= _LEAST_SECONDS else 0

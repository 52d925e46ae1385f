"""Liveness: a process is alive while each of its loops comes round in the time that it promised."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TURN_SECONDS = 300
"""Longer than any client waits for a server that is away, so an outage is not taken for a hang."""
COMPUTING_SECONDS = 3600
"""For one task or one step of a refresh, which cannot report from inside a kernel."""


class Liveness:
    """Call `service.liveness.progress("ingest")` at each turn of a loop, with work or without, and after an error."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._promises = clock, dict[str, tuple[float, float]]()

    def progress(self, loop: str, within: float = TURN_SECONDS) -> None:
        """The loop is moving, and will say so again within that many seconds."""
        self._promises[loop] = self._clock(), within

    @contextmanager
    def during(self, work: str, within: float) -> Iterator[None]:
        """For work that no loop repeats: it has to end in time, and is not expected again."""
        self.progress(work, within)
        try:
            yield
        finally:
            del self._promises[work]

    def problems(self) -> list[str]:
        now = self._clock()
        late = ((loop, now - since) for loop, (since, within) in self._promises.copy().items() if now - since > within)
        return [f"No progress in {loop} for {seconds:.0f} s." for loop, seconds in late]

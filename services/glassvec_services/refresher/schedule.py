"""When to refresh without being asked."""

import time

from glassvec.broker.reading import Reader
from glassvec.store.state import ModelState, partition_states
from glassvec_services.service import Service

_WINDOW_SECONDS = 5
_TRICKLE = 250
"""Records in one window, arriving or waiting, that still count as quiet."""
_LONGEST_WAIT_SECONDS = 12 * 3600


class Schedule:
    """A refresh is due when articles or labels changed, the model is old enough, and the stream has settled.

    Waiting for quiet is what lets a backfill send each article once, with a model that has seen them all.
    """

    def __init__(self, service: Service, every: float) -> None:
        self._service, self._every = service, every
        self._reader = Reader(service.deployment, "records")
        self._looked = self._current = time.monotonic()
        self._position = -_TRICKLE

    def is_due(self, model: ModelState) -> bool:
        now = time.monotonic()
        if now - self._looked < min(_WINDOW_SECONDS, self._every):
            return False
        states = partition_states(self._service.store)
        before, self._position, self._looked = self._position, sum(state.position for state in states), now
        is_recent = model.published and self._service.store.now() - model.published.time < self._every
        if is_recent or not model.changes_since_model(states):
            self._current = now
            return False
        is_busy = any(facts.get("feeding") for facts in self._service.control.services())
        is_busy |= any(state.sweep_row is not None for state in states)
        # Each model starts the search for vectors to send at the first row, so the last rows would never be reached.
        is_busy |= bool(model.published and not all(state.has_sent(model.published.number) for state in states))
        is_quiet = not is_busy and sum(self._reader.readable_ends().values()) - before < _TRICKLE
        return is_quiet or now - self._current > _LONGEST_WAIT_SECONDS

    def close(self) -> None:
        self._reader.close()

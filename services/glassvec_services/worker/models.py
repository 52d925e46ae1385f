"""Keeping up with the published model. Articles flow with the last one while the next is made ready."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from glassvec.embedding import embed
from glassvec.records.record import Record
from glassvec.segments import Segment
from glassvec.store.connection import Store
from glassvec.store.models import load_model
from glassvec.store.state import Published, model_state
from glassvec_services.worker.vectors import Current, Kinds


class Models:
    def __init__(self, store: Store, kinds: Kinds) -> None:
        self.current: Current | None = None
        self._store, self._kinds, self._pool = store, kinds, ThreadPoolExecutor(1, "model")
        self._next: tuple[Published, Future[Current]] | None = None

    def follow(self, *, wait: bool) -> None:
        """Wait after taking a partition over: its last owner may have sent the backlog of the new model."""
        published = model_state(self._store).published
        if published is None:
            self.current = self._next = None
        elif self.current is None or self.current.published != published:
            if self._next is None or self._next[0] != published:
                wait |= self._next is not None  # Models that come faster than they load must not all be passed over.
                self._next = published, self._pool.submit(self._load, published)
            if wait or self._next[1].done():
                loading, self._next = self._next[1], None
                self.current = loading.result()

    def _load(self, published: Published) -> Current:
        """A first text makes the tables that the model builds on use."""
        model = load_model(self._store, published.generation)
        for kind, trained in self._kinds.items():
            list(embed(trained or model, Segment.from_records([Record(1)], [0]), np.ones(1, bool), kind))
        return Current(published, model)

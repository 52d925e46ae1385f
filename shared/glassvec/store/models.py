"""Reading the published model."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from glassvec.arrays import unpack
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.model.stored import StoredModel
from glassvec.refresh.job import Plan, kept_group
from glassvec.store.blobs import Missing, RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.state import Published, model_state

T = TypeVar("T")

PLAN, MODEL = "plan", "model"


def load_plan(store: Store, generation: str) -> Plan:
    return Plan.from_bytes(RedisBlobs(store).get(kept_group(generation), PLAN))


def load_model(store: Store, generation: str) -> TermModel:
    return TermModel.from_arrays(unpack(RedisBlobs(store).get(kept_group(generation), MODEL)))


def stored_model(store: Store, published: Published) -> StoredModel:
    """Reading it raises `Missing` once a newer model has replaced it."""
    read = partial(RedisBlobs(store).get, kept_group(published.generation))
    return StoredModel(published.summary, partial(load_model, store, published.generation), read)


def from_published(store: Store, use: Callable[[StoredModel], T]) -> T:
    """Use the current model, or the next one if that replaces it meanwhile."""
    store.origin()
    while published := model_state(store).published:
        try:
            return use(stored_model(store, published))
        except Missing:
            if model_state(store).published == published:
                raise
    raise GlassvecError("There is no model yet. Feed some records and run `glassvec refresh`.")

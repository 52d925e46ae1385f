"""Reading the published model."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from glassvec.arrays import Arrays, unpack
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.model.stored import StoredModel
from glassvec.model.term_vectors import stored_vectors
from glassvec.model.vectors import Vectors
from glassvec.refresh.job import Job, Plan, kept_group
from glassvec.store.blobs import Missing, RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.state import Published, model_state

T = TypeVar("T")

PLAN, MODEL = "plan", "model"


def load_plan(store: Store, generation: str) -> Plan:
    return Plan.from_bytes(RedisBlobs(store).get(kept_group(generation), PLAN))


def load_model(store: Store, generation: str) -> TermModel:
    def part(name: str) -> Arrays:
        return unpack(RedisBlobs(store).get(kept_group(generation), name))

    arrays = part(MODEL)
    matrix = "basic" if load_plan(store, generation).settings.basic else "full"
    return TermModel.from_arrays(arrays | stored_vectors(part, matrix)._asdict())


def keep_model(job: Job, model: TermModel) -> None:
    """The refresh has kept its vectors already."""
    job.keep(MODEL, {name: array for name, array in model.to_arrays().items() if name not in Vectors._fields})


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

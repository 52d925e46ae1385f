"""Reading the published model."""

from collections.abc import Callable
from typing import TypeVar

import orjson

from glassvec.arrays import Arrays, unpack
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.refresh.job import Job, Plan, kept_group
from glassvec.store.blobs import Missing, RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.state import model_state
from glassvec.synonyms.pairs import Pair

T = TypeVar("T")

PLAN, MODEL, SYNONYMS = "plan", "model", "synonyms"


def load_plan(store: Store, generation: str) -> Plan:
    return Plan.from_bytes(RedisBlobs(store).get(kept_group(generation), PLAN))


def load_model(store: Store, generation: str) -> TermModel:
    return TermModel.from_arrays(unpack(RedisBlobs(store).get(kept_group(generation), MODEL)))


def load_synonyms(store: Store, generation: str) -> list[Pair]:
    return [Pair(*pair) for pair in orjson.loads(RedisBlobs(store).get(kept_group(generation), SYNONYMS))]


def load_dossier(store: Store, generation: str) -> Arrays:
    from glassvec.refresh.synonyms import kept_dossier

    return kept_dossier(Job(load_plan(store, generation), RedisBlobs(store)))


def from_published(store: Store, load: Callable[[Store, str], T]) -> T:
    """Load from the current model, or from the next one if that replaces it meanwhile."""
    store.origin()
    while published := model_state(store).published:
        try:
            return load(store, published.generation)
        except Missing:
            if model_state(store).published == published:
                raise
    raise GlassvecError("There is no model yet. Feed some records and run `glassvec refresh`.")

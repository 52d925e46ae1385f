"""A readable semantic model of the biomedical literature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glassvec.client.errors import AwayTooLong as AwayTooLong
    from glassvec.client.errors import MustStartAgain as MustStartAgain
    from glassvec.client.errors import SpaceChanged as SpaceChanged
    from glassvec.client.events import Batch as Batch
    from glassvec.client.events import CaughtUp as CaughtUp
    from glassvec.client.events import Event as Event
    from glassvec.client.events import PairWithdrawn as PairWithdrawn
    from glassvec.client.events import VectorDeleted as VectorDeleted
    from glassvec.client.stamp import Stamp as Stamp
    from glassvec.client.subscriber import Subscriber as Subscriber
    from glassvec.client.synonym_table import LiveSynonyms as LiveSynonyms
    from glassvec.client.synonym_table import SynonymTable as SynonymTable
    from glassvec.deployment import Deployment as Deployment
    from glassvec.errors import GlassvecError as GlassvecError
    from glassvec.query.model import Model as Model
    from glassvec.query.texts import Article as Article
    from glassvec.synonyms.pairs import Pair as Pair
    from glassvec.vector import DIMENSIONS as DIMENSIONS
    from glassvec.vector import Vector as Vector
    from glassvec.vector import to_matrix as to_matrix

# Each is imported on first use, so that a subscriber never loads the compiler that a model needs.
_HOMES = {
    "Article": "query.texts",
    "AwayTooLong": "client.errors",
    "Batch": "client.events",
    "CaughtUp": "client.events",
    "DIMENSIONS": "vector",
    "Deployment": "deployment",
    "Event": "client.events",
    "GlassvecError": "errors",
    "LiveSynonyms": "client.synonym_table",
    "Model": "query.model",
    "MustStartAgain": "client.errors",
    "Pair": "synonyms.pairs",
    "PairWithdrawn": "client.events",
    "SpaceChanged": "client.errors",
    "Stamp": "client.stamp",
    "Subscriber": "client.subscriber",
    "SynonymTable": "client.synonym_table",
    "Vector": "vector",
    "VectorDeleted": "client.events",
    "to_matrix": "vector",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glassvec' has no attribute {name!r}")
    return getattr(import_module(f"glassvec.{_HOMES[name]}"), name)

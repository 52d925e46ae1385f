"""A readable semantic model of the biomedical literature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glassvec.errors import GlassvecError as GlassvecError
    from glassvec.query.model import Model as Model
    from glassvec.query.texts import Article as Article
    from glassvec.vector import Vector as Vector
    from glassvec.vector import to_matrix as to_matrix

# Each is imported on first use, so that a subscriber never loads the compiler that a model needs.
_HOMES = {
    "Article": "query.texts",
    "GlassvecError": "errors",
    "Model": "query.model",
    "Vector": "vector",
    "to_matrix": "vector",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glassvec' has no attribute {name!r}")
    return getattr(import_module(f"glassvec.{_HOMES[name]}"), name)

"""One vector, as programs handle it. Importing this is quick."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from glassvec.errors import GlassvecError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DIMENSIONS = 1 << 21
"""Every id is below this, however much the vocabulary grows."""


@dataclass(frozen=True, slots=True)
class Vector:
    """`ids`, `terms` and `weights` are parallel, strongest first."""

    ids: list[int]
    terms: list[str]
    weights: list[float]
    model: int | str
    """The model's number. For pvtopic, the trained model's name."""
    space: str
    """Ids can be compared only within one space."""
    pmid: int | None = None
    year: int | None = None
    retracted: bool = False

    def to_dict(self) -> dict[str, float]:
        """The weight of each term."""
        return dict(zip(self.terms, self.weights, strict=True))

    def dot(self, other: "Vector") -> float:
        """For `search` vectors this is their cosine. It goes by terms, so it holds across id spaces."""
        theirs = other.to_dict()
        return sum(weight * theirs.get(term, 0.0) for term, weight in zip(self.terms, self.weights, strict=True))


def to_matrix(vectors: Iterable[Vector], dimensions: int = DIMENSIONS) -> "csr_array":
    """A row for each vector and a column for each id. The default width makes any two such matrices fit."""
    import numpy as np
    from scipy.sparse import csr_array

    rows = list(vectors)
    if len(spaces := {vector.space for vector in rows}) > 1:
        raise GlassvecError(f"These vectors have {len(spaces)} id spaces, so their ids name different terms.")
    starts = np.cumsum([0, *(len(vector.ids) for vector in rows)])
    ids = np.fromiter(chain.from_iterable(vector.ids for vector in rows), np.int32, starts[-1])
    weights = np.fromiter(chain.from_iterable(vector.weights for vector in rows), np.float32, starts[-1])
    if ids.max(initial=-1) >= dimensions:
        raise GlassvecError(f"The id {ids.max()} does not fit in {dimensions} dimensions.")
    matrix = csr_array((weights, ids, starts), (len(rows), dimensions))
    matrix.sort_indices()
    return matrix

"""One vector, as programs handle it. Importing this is quick."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from math import hypot
from typing import TYPE_CHECKING, Self, TypedDict

import orjson

from glassvec.errors import GlassvecError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DIMENSIONS = 1 << 21
"""Every id is below this, however much the vocabulary grows. Stores are declared with it, so it is fixed."""


class QdrantVector(TypedDict):
    indices: list[int]
    values: list[float]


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

    @classmethod
    def from_json(cls, message: bytes | str) -> Self:
        """A message of a vector topic, or a line of `glassvec embed`."""
        fields = orjson.loads(message)
        weights = fields["weights"]
        if "ids" in fields:
            ids, terms = fields["ids"], fields["terms"]
        else:  # pvtopic is dense, and its dimensions have no names.
            ids, terms = list(range(len(weights))), list(map(str, range(len(weights))))
        return cls(
            ids, terms, weights, fields["model"], fields["space"], fields["pmid"], fields["year"], fields["retracted"]
        )

    def to_dict(self) -> dict[str, float]:
        """The weight of each term."""
        return dict(zip(self.terms, self.weights, strict=True))

    def dot(self, other: "Vector") -> float:
        """For `search` vectors this is their cosine. It goes by terms, so it holds across id spaces."""
        theirs = other.to_dict()
        return sum(weight * theirs.get(term, 0.0) for term, weight in zip(self.terms, self.weights, strict=True))

    def normalized(self) -> Self:
        """Of unit length, so that inner products are cosines. Only `implicit` vectors need it."""
        length = hypot(*self.weights) or 1.0
        return replace(self, weights=[weight / length for weight in self.weights])

    def to_qdrant(self) -> QdrantVector:
        """The fields of a `SparseVector`."""
        entries = self._by_id()
        return {"indices": [n for n, _ in entries], "values": [weight for _, weight in entries]}

    def to_pgvector(self) -> str:
        """The text of a `sparsevec(2097152)`, whose indices start at 1."""
        return f"{{{','.join(f'{n + 1}:{weight}' for n, weight in self._by_id())}}}/{DIMENSIONS}"

    def to_elasticsearch(self) -> dict[str, float]:
        """The value of a `sparse_vector` field. Not every version takes dots, so they become `_`, which no term has."""
        if min(self.weights, default=0) < 0:
            raise GlassvecError("A sparse_vector cannot hold negative weights. Put `weights` in a dense_vector.")
        return {term.replace(".", "_"): weight for term, weight in self.to_dict().items() if weight}

    def _by_id(self) -> list[tuple[int, float]]:
        return sorted(zip(self.ids, self.weights, strict=True))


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

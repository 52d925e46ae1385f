"""Every metric of two texts, with the terms that explain it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from glassvec.arrays import Array
from glassvec.model.similarity import Overlap, Similarity, Sparse, VectorMetric
from glassvec.model.vectors import Vectors
from glassvec.query.terms import DECIMALS


@dataclass(frozen=True, slots=True)
class Dimension:
    """A dimension that both vectors have."""

    term: str
    first: float
    second: float
    share: float
    """What it adds to the score."""


@dataclass(frozen=True)
class Comparison:
    search: float
    """The dot product of the `search` vectors, from 0 to 1."""
    implicit_shared: int
    implicit_weighted: float
    implicit_cosine: float
    shared_title_words: int
    longest_common_string: int
    shared_rare_terms: int
    """A bigram counts 2 and a trigram 3."""
    pvtopic: float | None
    """The cosine of the paragraph vectors, given a trained model."""
    search_terms: list[Dimension]
    implicit_terms: list[Dimension]
    """Their shares add up to `implicit_weighted`."""
    title_words: list[str]
    common_string: str
    rare_terms: list[str]


class TwoVectors:
    def __init__(self, vectors: Vectors, similarity: Similarity) -> None:
        spans = (slice(*span) for span in pairwise(vectors.starts.tolist()))
        self._one, self._other = (Sparse(vectors.ids[span], vectors.weights[span].astype(float)) for span in spans)
        self.overlap, self._similarity = Overlap.of(self._one, self._other), similarity

    def score(self, metric: VectorMetric) -> float:
        return round(self._similarity.between(self._one, self._other, metric, self.overlap), DECIMALS)

    def dot(self) -> float:
        return round(float(self.overlap.ours @ self.overlap.theirs), DECIMALS)

    def explained(self, names: Array, metric: VectorMetric) -> list[Dimension]:
        """The shared dimensions, the largest share first."""
        ids, *weights = self.overlap
        shares = self._similarity.shares(self.overlap, metric)
        columns = (np.round(values, DECIMALS + 2).tolist() for values in (*weights, shares))
        return sorted(map(Dimension, names[ids], *columns), key=lambda found: (-found.share, found.term))

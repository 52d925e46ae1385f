"""Every metric of two texts, with the terms that explain it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from glassvec.arrays import Array
from glassvec.model.similarity import Overlap, Similarity, Sparse
from glassvec.model.vectors import Vectors

_DECIMALS = 4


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


def both(vectors: Vectors) -> list[Sparse]:
    spans = pairwise(vectors.starts.tolist())
    return [Sparse(vectors.ids[first:end], vectors.weights[first:end].astype(float)) for first, end in spans]


def explained(
    similarity: Similarity, names: Array, one: Sparse, other: Sparse, *, weighted: bool = False
) -> list[Dimension]:
    """The shared dimensions, the largest share first."""
    overlap = Overlap.of(one, other)
    shares = similarity.shares(overlap, "weighted" if weighted else "cosine")
    columns = (np.round(values, _DECIMALS + 2).tolist() for values in (overlap.ours, overlap.theirs, shares))
    return sorted(map(Dimension, names[overlap.ids], *columns), key=lambda found: (-found.share, found.term))

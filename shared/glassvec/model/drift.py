"""How far term vectors moved from one model to the next, from a sample that the first one keeps."""

import numpy as np

from glassvec.arrays import Array, Arrays, indexes_of, starts_of
from glassvec.model.vectors import Vectors

SAMPLE = 1000


def drift_sample(vectors: Vectors, size: int = SAMPLE) -> Arrays:
    """Some of the terms that have a vector, each as likely as any other, with their vectors."""
    having = np.flatnonzero(np.diff(vectors.starts))
    terms = np.sort(np.random.default_rng(0).permutation(having)[:size])
    return {"terms": terms, **_select(vectors, terms)._asdict()}


def drift(sample: Arrays, vectors: Vectors) -> float | None:
    """The mean of 1 - cosine between a term's old and new vector: 0 if none moved, 1 if no dimension is left.

    A sampled term that has lost its vector counts as 1. Ids must be of one space.
    """
    if not len(terms := sample["terms"]):
        return None
    (old_keys, old), (new_keys, new) = (
        _unit_entries(Vectors(*(sample[name] for name in Vectors._fields))),
        _unit_entries(_select(vectors, terms[terms < len(vectors.starts) - 1])),
    )
    _, in_old, in_new = np.intersect1d(old_keys, new_keys, assume_unique=True, return_indices=True)
    return round(max(0.0, 1 - float(np.sum(old[in_old] * new[in_new])) / len(terms)), 4)


def _select(vectors: Vectors, terms: Array) -> Vectors:
    sizes = np.diff(vectors.starts)[terms]
    starts = starts_of(sizes)
    places = indexes_of(vectors.starts[terms], sizes)
    return Vectors(starts, vectors.ids[places], vectors.weights[places])


def _unit_entries(vectors: Vectors) -> tuple[Array, Array]:
    """A key for each pair of vector and dimension, and its weight once the vector has length 1."""
    rows = np.repeat(np.arange(len(vectors.starts) - 1), np.diff(vectors.starts))
    weights = vectors.weights.astype(np.float64)
    return rows << 32 | vectors.ids, weights / np.sqrt(np.bincount(rows, weights**2))[rows]

"""How alike terms are."""

from difflib import get_close_matches
from typing import Literal, NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.model.vectors import SCALE
from glassvec.text import tokens
from glassvec.text.words import meaning

Metric = Literal["cosine", "weighted", "shared", "direct"]


class Neighbour(NamedTuple):
    term: str
    score: float
    percentile: float
    """The share of the other terms that score lower, in percent."""


def find_term(model: TermModel, typed: str) -> int:
    """The id of a term as someone would type it: in any case, in the plural, with hyphens."""
    ids = model.vocabulary.ids
    words = [meaning(token, model.settings.stopwords).word or token.lower() for token in tokens.split(typed)]
    folded = " ".join(word for word in words if word[0].isalnum())
    for term in (" ".join(typed.split()), folded, folded.lower(), folded.upper()):
        if term in ids:
            return ids[term]
    close = get_close_matches(folded, ids, n=3, cutoff=0.75)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise GlassvecError(f"{typed!r} is not a term of this model.{hint}")


def related(model: TermModel, term: int, metric: Metric, top: int) -> list[Neighbour]:
    scores = _scores(model, term, metric)
    others = model.vocabulary.alphabetical
    others = others[(model.frequencies[others] > 0) & (others != term)]
    order = others[np.argsort(-scores[others], kind="stable")]
    best = order[: min(top, np.count_nonzero(scores[order]))]
    lower = np.searchsorted(scores[order][::-1], scores[best])
    return [
        Neighbour(model.vocabulary.terms[other], round(float(scores[other]), 4), round(100 * n / len(others), 3))
        for other, n in zip(best.tolist(), lower.tolist(), strict=True)
    ]


def _scores(model: TermModel, term: int, metric: Metric) -> Array:
    """The term's score with every term, by id. `direct` is known for the dimensions of its vector only."""
    starts, ids, weights = model.vectors
    size, own = len(model.vocabulary), slice(starts[term], starts[term + 1])
    query = np.zeros(size)
    query[ids[own]] = weights[own]
    if metric == "direct":
        return np.where(query > 0, np.exp(query / SCALE), 0)
    hits = np.flatnonzero((query > 0)[ids])
    rows, ours, theirs = np.searchsorted(starts, hits, side="right") - 1, query[ids[hits]], weights[hits]
    if metric == "shared":
        return np.bincount(rows, minlength=size).astype(float)
    if metric == "weighted":
        words = np.zeros(size)
        words[ids[own]] = [name.count(" ") + 1 for name in model.names[ids[own]]]
        return np.bincount(rows, words[ids[hits]] * np.minimum(ours, theirs), size) / SCALE
    lengths = np.ones(size)
    if len(filled := np.flatnonzero(np.diff(starts))):
        squares = np.square(weights, dtype=np.uint32)
        lengths[filled] = np.sqrt(np.add.reduceat(squares, starts[filled], dtype=np.int64))
    return np.asarray(np.bincount(rows, ours * theirs, size) / (lengths * lengths[term]))

"""Which words of a text produced each dimension of its vector.

No formula is repeated here. Each word or phrase is embedded alone, and gives a dimension what its own vector has
there. An `implicit` vector is just the sum of those. A `search` vector is not, so each of them counts by how far the
whole vector points its way, which is an estimate.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from glassvec.arrays import Array, indexes_of, starts_of
from glassvec.embedding import vectors_of
from glassvec.model.model import TermModel
from glassvec.query.model import Model
from glassvec.query.terms import DECIMALS
from glassvec.query.texts import Article, as_article
from glassvec.text.places import Span, places_of
from glassvec.text.texts import Texts, tokenize

NamedKind = Literal["implicit", "search"]
MOST_SOURCES = 40
"""Of one dimension: the strongest."""
_LONGEST_PHRASE = 3


@dataclass(frozen=True)
class Word:
    """A word or phrase of the text, with every place where it stands. Spans count code points."""

    term: str
    title: list[Span]
    abstract: list[Span]


class Source(NamedTuple):
    word: int
    """An index into `words`."""
    share: float
    """Its part of the dimension's weight, from 0 to 1."""


@dataclass(frozen=True)
class Highlights:
    title: str
    abstract: str
    words: list[Word]
    dimensions: dict[str, list[Source]]
    """Both the dimensions and the sources of each come strongest first."""


def highlights(model: Model, text: str | Article, kind: NamedKind = "search") -> Highlights:
    article, terms = as_article(text), model.stored.model
    texts = tokenize([article])
    runs = _runs(terms, texts)
    firsts, ends = np.array([places[0] for places in runs.values()], np.int64).reshape(-1, 2).T
    whole = vectors_of(terms, texts, np.ones(1, bool), kind)
    alone = vectors_of(terms, _as_titles(texts, firsts, ends), np.ones(len(runs), bool), kind)
    parts = csr_array((alone.weights, alone.ids, alone.starts), (len(runs), len(terms.vocabulary)))[:, whole.ids]
    if kind == "search":
        parts = parts.multiply((parts @ whole.weights)[:, None])
    dimensions = dict(zip(terms.names[whole.ids], _sources(parts.tocsc()), strict=True))
    return Highlights(*article, _words(article, texts, runs), dimensions)


def _runs(model: TermModel, texts: Texts) -> dict[str, list[Span]]:
    """By term, the runs of tokens that it is. A word inside a phrase goes with the phrase."""
    places = np.arange(len(texts.tokens))
    limits = np.repeat(texts.spans[1:], np.diff(texts.spans))
    longest = {at: (at + 1, texts.forms[form].decode().lower()) for at, form in enumerate(texts.tokens.tolist())}
    for size in range(1, _LONGEST_PHRASE + 1):
        firsts = places[places + size <= limits]
        found = model.terms_of(_as_titles(texts, firsts, firsts + size), np.ones(len(firsts), bool))
        single = np.flatnonzero(np.diff(found.starts) == 1)
        for at, term in zip(firsts[single].tolist(), model.names[found.ids[found.starts[single]]], strict=True):
            if term.count(" ") + 1 == size:
                longest[at] = at + size, term
    runs: dict[str, list[Span]] = {}
    covered = 0
    for at, (end, term) in longest.items():
        if end > covered and term[0].isalnum():
            runs.setdefault(term, []).append((at, end))
            covered = end
    return runs


def _as_titles(texts: Texts, firsts: Array, ends: Array) -> Texts:
    """Runs of tokens, each as an article of its own."""
    starts = starts_of(sizes := ends - firsts)
    tokens = texts.tokens[indexes_of(firsts, sizes)]
    return Texts(texts.distinct, tokens, np.repeat(starts, 2)[1:])


def _sources(amounts: csc_array) -> list[list[Source]]:
    """Of each dimension, from a row for each word and a column for each dimension."""
    sizes = np.diff(amounts.indptr)
    dimensions, kept = np.repeat(np.arange(len(sizes)), sizes), np.minimum(sizes, MOST_SOURCES)
    order = np.lexsort((amounts.indices, -amounts.data, dimensions))[indexes_of(amounts.indptr[:-1], kept)]
    shares = amounts.data[order] / np.bincount(dimensions, amounts.data)[dimensions[order]]
    sources = list(map(Source, amounts.indices[order].tolist(), shares.round(DECIMALS).tolist()))
    return [sources[first:end] for first, end in pairwise(starts_of(kept).tolist())]


def _words(article: Article, texts: Texts, runs: dict[str, list[Span]]) -> list[Word]:
    tokens, middle = [texts.forms[form].decode() for form in texts.tokens.tolist()], texts.spans[1]
    places = places_of(tokens[:middle], article.title) + places_of(tokens[middle:], article.abstract)
    words = []
    for term, some in runs.items():
        words.append(word := Word(term, [], []))
        for first, end in some:
            if (left := places[first]) and (right := places[end - 1]):
                (word.title if first < middle else word.abstract).append((left[0], right[1]))
    return words

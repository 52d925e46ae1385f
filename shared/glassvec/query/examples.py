"""Things to try first, drawn from a model's own data."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from glassvec.embedding import vectors_of
from glassvec.query.articles import Articles
from glassvec.query.model import Model
from glassvec.segments import Segment

_EXAMPLES = 8
_SAMPLE = 1500
_TOKENS = 110, 260
"""An article of this length has enough words to light up, and fits on a screen."""
_DUPLICATE = 0.55


@dataclass(frozen=True)
class Examples:
    terms: list[str]
    pairs: list[tuple[int, int] | tuple[str, str]]
    """Related articles by PMID or, where there are none, texts made of a term's neighbours."""


def examples(model: Model, articles: Articles) -> Examples:
    commonest = sorted(model.complete("", 3000), key=lambda term: term.kind == "word")
    terms = [term.term for term in sorted(commonest[: 5 * _EXAMPLES], key=lambda term: -_focus(model, term.id))]
    terms = terms[:_EXAMPLES]
    segments = list(articles.sample(_SAMPLE))
    if segments and (pairs := _related_articles(model, Segment.concatenate(segments))):
        return Examples(terms, [*pairs])
    lists = [near for term in terms if (near := [n.term for n in model.related(term, top=16)])[1:]]
    # Each text has half of one list and some of another, so that only part of it lights up.
    texts = (
        (near[::2] + lists[at - 1][:6], lists[at - min(2, len(lists))][:6] + near[1::2])
        for at, near in enumerate(lists)
    )
    return Examples(terms, [(", ".join(one), ", ".join(other)) for one, other in texts])


def _focus(model: Model, term: int) -> float:
    """A term that names a subject has stronger dimensions than one that is only common."""
    return float(model.terms().vector([term]).weights.sum())


def _related_articles(model: Model, sample: Segment) -> list[tuple[int, int]]:
    """The nearest pairs that are no duplicates, with each article in one at most."""
    sizes, terms = np.diff(sample.texts.spans[::2]), model.stored.model
    fitting = (sizes >= _TOKENS[0]) & (sizes <= _TOKENS[1])
    found = vectors_of(terms, sample, fitting | (np.count_nonzero(fitting) < 2 * _EXAMPLES), "search")
    vectors = csr_array((found.weights, found.ids, found.starts), (len(sample), len(terms.vocabulary)))
    scores = triu(vectors @ vectors.T, 1).tocoo()
    pairs: list[tuple[int, int]] = []
    for at in np.argsort(-scores.data * (scores.data < _DUPLICATE), kind="stable")[: _EXAMPLES**2]:
        pair = int(sample.pmids[scores.row[at]]), int(sample.pmids[scores.col[at]])
        if not any(set(pair) & set(taken) for taken in pairs):
            pairs.append(pair)
    return pairs[:_EXAMPLES]

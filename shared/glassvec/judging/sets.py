"""The pairs of abstracts by which a pair of terms is judged, after Yeganova et al."""

import zlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array
from glassvec.judging.sample import Sample
from glassvec.query.articles import Articles, NoArticle
from glassvec.synonyms.candidates import Terms
from glassvec.text.places import Span, written_tokens

SETS, NEEDED = 10, 4
_MOST_COMPARED = 2000


@dataclass(frozen=True)
class Marked:
    """An article, with the places of a term in it. Spans count code points."""

    pmid: int
    year: int | None
    title: str
    abstract: str
    in_title: list[Span]
    in_abstract: list[Span]


@dataclass(frozen=True)
class AbstractSet:
    first: Marked
    """Of the articles that hold term 1, the nearest to `second`."""
    second: Marked
    """It holds term 2 and not term 1."""


@dataclass(frozen=True)
class Case:
    """In each set the question is whether term 1 could replace term 2 in the second article."""

    term1: str
    term2: str
    sets: list[AbstractSet]
    needed: int
    """The yeses that make the terms synonyms: 4 of 10, and of fewer sets the same share, rounded up."""


def case_of(terms: Terms, sample: Sample, articles: Articles, *, swap: bool = False) -> Case:
    """Term 2 is the one that gives more sets, or else the rarer, which leaves more articles to find a near one in."""
    rows = {term: sample.holding(term) for term in terms}
    alone = {term: np.setdiff1d(rows[term], rows[other], assume_unique=True) for term, other in (terms, terms[::-1])}
    term1, term2 = sorted(terms, key=lambda term: (min(len(alone[term]), SETS), -len(rows[term])), reverse=swap)
    seed = zlib.crc32("|".join(terms).encode())
    among, seconds = _drawn(sample, rows[term1], seed, _MOST_COMPARED), _drawn(sample, alone[term2], seed, 2 * SETS)
    sets: list[AbstractSet] = []
    for pair in zip(sample.nearest(seconds, among), seconds, strict=True) if len(among) and len(seconds) else ():
        with suppress(NoArticle):  # Since the sample was taken, an article may have been deleted or revised.
            first, second = (articles.record(int(sample.pmids[row])) for row in pair)
            marked = [
                Marked(r.pmid, r.year, r.title, r.abstract, _places(term, r.title), _places(term, r.abstract))
                for r, term in ((first, term1), (second, term2))
            ]
            if all(one.in_title or one.in_abstract for one in marked):
                sets.append(AbstractSet(*marked))
        if len(sets) == SETS:
            break
    return Case(term1, term2, sets, -(-len(sets) * NEEDED // SETS))


def _drawn(sample: Sample, rows: Array, seed: int, most: int) -> Array:
    """At random, but the same for every judge. Those with an abstract come first."""
    lots = (sample.pmids[rows].astype(np.uint64) ^ np.uint64(seed)) * np.uint64(0xD6E8FEB86659FD93)
    return rows[np.lexsort((lots, ~sample.has_abstract[rows]))[:most]]


def _places(term: str, text: str) -> list[Span]:
    wanted, written = term.split(), list(written_tokens(text))
    tokens = [token for token, _ in written]
    starts = (at for at in range(len(tokens)) if tokens[at : at + len(wanted)] == wanted)
    return [(written[at][1][0], written[at + len(wanted) - 1][1][1]) for at in starts]

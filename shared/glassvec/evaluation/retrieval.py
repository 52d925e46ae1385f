"""Tasks that ask a method which articles belong together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from glassvec.arrays import Array
from glassvec.evaluation.resampling import Statistic, average_precisions
from glassvec.evaluation.statistics import mean
from glassvec.records.record import Record

MIN_RELEVANT, NEAREST = 10, 10
_CELLS = 4_000_000


class Embedded(NamedTuple):
    """A row for each article, dense or sparse. A score is the dot product of a query and a document."""

    queries: Any
    documents: Any

    @classmethod
    def alike(cls, rows: Any) -> "Embedded":
        return cls(rows, rows)

    def blocks(self, queries: Array, documents: Array) -> Iterator[tuple[Array, Array]]:
        """Some of the queries at a time, as places in `queries`, with their scores for the documents."""
        columns = self.documents[documents].T
        columns = columns.tocsr() if sparse.issparse(columns) else columns
        step = max(_CELLS // len(documents), 1)
        for start in range(0, len(queries), step):
            places = np.arange(start, min(start + step, len(queries)))
            scores = self.queries[queries[places]] @ columns
            yield places, scores.toarray() if sparse.issparse(scores) else scores


Method = Callable[[Sequence[Record]], Embedded]


@dataclass(frozen=True)
class Task:
    name: str
    measure: str
    size: str
    articles: Sequence[Record]
    score: Callable[[Embedded], Array]
    """A value for each of the items that are resampled: topics, pairs or articles."""
    truth: Array
    statistic: Statistic = mean
    pairs: Array = field(default_factory=lambda: np.zeros((0, 2), int))
    """If the items are pairs: their places in `articles`."""


def topic_task(name: str, articles: Sequence[Record], topics: Sequence[Mapping[int, bool]]) -> Task:
    """Each relevant article is a query for the rest of its topic's pool, which is given by place in `articles`."""
    pools = [(np.array([*topic]), np.array([*topic.values()])) for topic in topics]

    def precisions(rows: Embedded, pool: Array, relevant: Array) -> Iterator[Array]:
        queries = np.flatnonzero(relevant)
        for places, block in rows.blocks(pool[queries], pool):
            for query, scores in zip(queries[places], block, strict=True):
                hits = np.delete(relevant, query)[None]
                yield average_precisions(np.delete(scores, query), hits, np.ones_like(hits))

    def score(rows: Embedded) -> Array:
        return np.array([np.mean(list(precisions(rows, *pool))) for pool in pools])

    return Task(name, "MAP", f"{len(pools):,} topic{'s' * (len(pools) > 1)}", articles, score, np.zeros(len(pools)))


def pair_task(
    name: str, measure: str, articles: Sequence[Record], pairs: Array, truth: Array, statistic: Statistic
) -> Task:
    """Each article of a pair is the query once."""

    def score(rows: Embedded) -> Array:
        both_ways = [(rows.queries[one] * rows.documents[other]).sum(axis=1) for one, other in (pairs.T, pairs.T[::-1])]
        return np.asarray(np.mean(both_ways, axis=0))

    return Task(name, measure, f"{len(pairs):,} pairs", articles, score, truth, statistic, pairs)


def heading_task(articles: Sequence[Record], headings: Sequence[frozenset[str]]) -> Task:
    """The idf-weighted cosine between the MeSH headings of an article and those of its nearest."""
    weighted = sparse.csr_array(TfidfVectorizer(analyzer=sorted).fit_transform(headings))
    everything = np.arange(len(articles))

    def agreement(queries: Array, scores: Array) -> Array:
        scores[np.arange(len(queries)), queries] = -np.inf
        nearest = np.argpartition(-scores, NEAREST, axis=1)[:, :NEAREST]
        cosines = (weighted[queries.repeat(NEAREST)] * weighted[nearest.ravel()]).sum(axis=1)
        return np.asarray(cosines.reshape(-1, NEAREST).mean(axis=1))

    def score(rows: Embedded) -> Array:
        return np.concatenate([agreement(*block) for block in rows.blocks(everything, everything)])

    return Task("MeSH", f"agreement at {NEAREST}", f"{len(articles):,} articles", articles, score, everything)

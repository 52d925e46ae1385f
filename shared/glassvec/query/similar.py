"""Which articles of a small collection are alike."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from glassvec import batch
from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.embedding import vectors_of
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.model.settings import ModelSettings
from glassvec.model.similarity import Overlap, Sparse
from glassvec.model.vectors import Vectors
from glassvec.parallel import in_threads
from glassvec.progress import Progress, silent
from glassvec.query.terms import DECIMALS
from glassvec.records.order import highest_versions
from glassvec.records.record import Record

MOST_RECORDS = 10_000
"""Every two are compared. PubMed saves no more in one file."""
_OWN_MODEL = ModelSettings(synonyms=False, min_articles=2)
"""A word that only two articles hold says most about those two."""
_ROWS_AT_ONCE, _TERMS = 64, 5


class Alike(NamedTuple):
    one: Record
    other: Record
    score: float
    """The cosine of their `search` vectors."""
    terms: list[str]
    """Those that add most to it."""


class Collection:
    def __init__(
        self, sources: Iterable[Iterable[Record]], model: TermModel | None = None, progress: Progress = silent
    ) -> None:
        """Each source is one file's records. With no model, it makes one of them."""
        files = _within_limit(sources)
        corpus = batch.Corpus(files)
        self.articles = list(chain.from_iterable(map(compress, files, corpus.live)))
        if len(self.articles) < 2:
            raise GlassvecError(f"It takes two articles to compare, and there are {len(self.articles)}.")
        self._model = model = model or batch.build(corpus.job(_OWN_MODEL), progress).model
        if not len(model.vocabulary):
            raise GlassvecError("No two of these articles share a word.")
        found = Vectors.concatenate([vectors_of(model, *corpus.articles(name), "search") for name in corpus.segments])
        rows = csr_array((found.weights, found.ids, found.starts), (len(found.starts) - 1, len(model.vocabulary)))
        self._vectors, self._progress = rows[np.concatenate(corpus.live)], progress

    def pairs(self, top: int) -> list[Alike]:
        """Each pair in which one is among the other's `top` nearest, the most alike first."""
        scores = {(min(one, other), max(one, other)): score for one, other, score in self._nearest(top)}
        return [
            Alike(self.articles[one], self.articles[other], scores[one, other], self._terms(one, other))
            for one, other in sorted(scores, key=lambda pair: (-scores[pair], pair))
        ]

    def _nearest(self, top: int) -> Iterator[tuple[int, int, float]]:
        ours, turned = (Vectors(m.indptr, m.indices, m.data) for m in (self._vectors, self._vectors.T.tocsr()))
        count = len(self.articles)
        cut = max(count - top, 0)

        def scores_from(first: int) -> Array:
            block = np.zeros((min(_ROWS_AT_ONCE, count - first), count), np.float32)
            _multiply(ours, first, turned, block)
            return block.astype(float).round(DECIMALS)

        with self._progress("compare", count) as advance:
            for one, scores in enumerate(chain.from_iterable(in_threads(scores_from, range(0, count, _ROWS_AT_ONCE)))):
                scores[one] = 0
                near = np.flatnonzero((scores > 0) & (scores >= np.partition(scores, cut)[cut]))
                for other in near[np.argsort(-scores[near], kind="stable")[:top]].tolist():
                    yield one, other, float(scores[other])
                advance(1)

    def _terms(self, *pair: int) -> list[str]:
        starts, ids, weights = self._vectors.indptr, self._vectors.indices, self._vectors.data
        spans = (slice(starts[row], starts[row + 1]) for row in pair)
        shared = Overlap.of(*(Sparse(ids[span], weights[span]) for span in spans))
        return list(self._model.names[shared.ids[np.argsort(-shared.ours * shared.theirs, kind="stable")[:_TERMS]]])


@kernel
def _multiply(ours: Vectors, first: int, turned: Vectors, block: Array) -> None:
    """Rows of the product, from `first` on. It is nearly dense, and SciPy's sparse one takes several times as long."""
    for row in range(len(block)):
        sums = block[row]
        for at in range(ours.starts[first + row], ours.starts[first + row + 1]):
            dimension, weight = ours.ids[at], ours.weights[at]
            for other in range(np.uint64(turned.starts[dimension]), np.uint64(turned.starts[dimension + 1])):
                sums[np.uint64(turned.ids[other])] += weight * turned.weights[other]


def _within_limit(sources: Iterable[Iterable[Record]]) -> list[list[Record]]:
    files, room = [], MOST_RECORDS
    for source in sources:
        records = list(islice(source, room + 1))
        if (room := room - len(records)) < 0:
            raise GlassvecError(
                f"At most {MOST_RECORDS:,} records can all be compared. For more, put the vectors of "
                "`glassvec embed --kind search` in a vector store."
            )
        files.append(list(highest_versions(records)))
    return files

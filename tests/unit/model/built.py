"""A batch build, read back as plain values."""

from itertools import pairwise

import numpy as np

from glassvec.batch import Corpus, build
from glassvec.model.model import TermModel
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import Vectors
from glassvec.records.record import Record
from glassvec.text.texts import tokenize
from tests.reference import Article, Pair, Vector
from tests.support.corpora import blocks_of


class Built:
    def __init__(self, articles: list[Article], settings: ModelSettings) -> None:
        self.job = Corpus([[Record(pmid, *article) for pmid, article in enumerate(articles, 1)]]).job(settings)
        self.model = model = build(self.job).model
        ids, vectors = model.vocabulary.ids, listed(model, model.vectors)
        self.terms = set(ids)
        self.frequencies = {term: int(model.frequencies[number]) for term, number in ids.items()}
        self.vectors = {term: vectors[number] for term, number in ids.items()}

    def counts(self) -> dict[Pair, int]:
        """Every pair in both orders."""
        names, counts = self.model.names, {}
        for block in blocks_of(self.job, "basic" if self.job.settings.basic else "full"):
            rows = block.first + np.repeat(np.arange(len(block.starts) - 1), np.diff(block.starts))
            pairs = zip(names[rows], names[block.columns], strict=True)
            counts.update(zip(pairs, block.counts.tolist(), strict=True))
        return counts

    def terms_in(self, text: str) -> set[str]:
        return set(self.model.names[self.model.terms_of(tokenize([(text, "")]), np.ones(1, bool)).ids])

    def article_vectors(self, articles: list[Article]) -> list[Vector]:
        terms = self.model.terms_of(tokenize(articles), np.ones(len(articles), bool))
        return listed(self.model, self.model.implicit_vectors(terms))


def listed(model: TermModel, vectors: Vectors) -> list[Vector]:
    entries = list(zip(model.names[vectors.ids], vectors.weights.tolist(), strict=True))
    return [entries[start:end] for start, end in pairwise(vectors.starts.tolist())]

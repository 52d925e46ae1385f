"""The model that a program loads and asks."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np

from glassvec.arrays import Array
from glassvec.embedding import Source, vectors_of
from glassvec.errors import GlassvecError, LeftOut, NoKnownTerms
from glassvec.judging.refusals import load_labelled
from glassvec.messages import VectorKind, check_kind
from glassvec.model.stored import COMMON_TERMS, StoredModel
from glassvec.model.vectors import Vectors
from glassvec.query import overlaps
from glassvec.query.common_string import longest_common_string
from glassvec.query.comparison import Comparison, TwoVectors
from glassvec.query.lookup import Term
from glassvec.query.names import DEFAULT_METRIC, Metric
from glassvec.query.terms import DECIMALS, Neighbour, Terms
from glassvec.query.texts import Article, as_article
from glassvec.synonyms.pairs import Pair
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import Texts, tokenize
from glassvec.training.pvtopic import PvTopic
from glassvec.vector import Vector

_BATCH = 2000


class Model:
    """One model, which never changes. Threads may share it.

    `basic=True` asks the paper's basic model, which has words only, in place of the full one.
    """

    def __init__(self, stored: StoredModel, pvtopic: PvTopic | None = None) -> None:
        self.stored, self.pvtopic = stored, pvtopic

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, pvtopic: str | os.PathLike[str] | None = None) -> Self:
        """A folder that `glassvec build` or `glassvec export` wrote. Its arrays are memory-mapped.

        Synonym pairs that `PATH.labels.csv` refuses are left out.
        `pvtopic` is a file that `glassvec train pvtopic` wrote. It adds that kind of vector, and that metric.
        """
        return cls(load_labelled(Path(path)), PvTopic.load(Path(pvtopic)) if pvtopic else None)

    def __repr__(self) -> str:
        return "<glassvec.Model {model} of {articles:,} articles and {terms:,} terms>".format(**self.summary)

    @property
    def summary(self) -> dict[str, Any]:
        """Its number, id space and counts, as the `models` topic gives them."""
        return self.stored.summary

    def warm(self) -> None:
        """Build every index and load every kernel now, so that no later question waits and none reads `stored`."""
        for terms in {self.terms(), self.terms(basic=True)}:
            terms.index()
            terms.lookup.suggest("warm")
            for common in terms.lookup.complete("", 1):
                for metric in get_args(Metric):
                    terms.related([common.id], metric, 1)
        text = " ".join(common.term for common in self.complete("", 20))
        self.compare(text, text)
        self.synonyms(text)

    def terms(self, *, basic: bool = False) -> Terms:
        return self._basic if basic and not self.stored.model.settings.basic else self._main

    def term(self, text: str, *, basic: bool = False) -> list[Term]:
        """The term that was meant, or the parts of a phrase that is no term. Raises `UnknownTerm`."""
        lookup = self.terms(basic=basic).lookup
        return [lookup.describe(term) for term in lookup.find(text)]

    def left_out(self, text: str, *, basic: bool = False) -> list[str]:
        """The numbers and single letters of a phrase that are in none of its parts, and so count for nothing."""
        return self.terms(basic=basic).lookup.left_out(text)

    def complete(self, prefix: str, top: int = 10, *, basic: bool = False) -> list[Term]:
        return self.terms(basic=basic).lookup.complete(prefix, top)

    def related(self, term: str, metric: Metric = "cosine", top: int = 20, *, basic: bool = False) -> list[Neighbour]:
        """The nearest terms. Raises `UnknownTerm`, with suggestions."""
        terms = self.terms(basic=basic)
        query = terms.lookup.find(term)
        _warn_of_left_out(terms, term)
        return terms.related(query, metric, top)

    def score(self, one: str, other: str, metric: Metric = DEFAULT_METRIC, *, basic: bool = False) -> float | None:
        """How alike two terms are, or None if either is unknown."""
        terms = self.terms(basic=basic)
        first, second = terms.lookup.parts(one), terms.lookup.parts(other)
        if not (first and second):
            return None
        _warn_of_left_out(terms, one, other)
        return terms.score(first, second, metric)

    def percentile(self, term: str, score: float, metric: Metric = DEFAULT_METRIC, *, basic: bool = False) -> float:
        """The share of all other terms whose score with this one is lower, in percent."""
        terms = self.terms(basic=basic)
        query = terms.lookup.find(term)
        _warn_of_left_out(terms, term)
        return terms.percentile(query, metric, score)

    def synonyms(self, term: str | None = None) -> list[Pair]:
        """All pairs, or those that hold the term, likeliest first."""
        from glassvec.synonyms.forms import as_term

        return list(self.stored.synonyms if term is None else self._partners.get(as_term(term), []))

    def embed(self, text: str | Article, kind: VectorKind = "search") -> Vector:
        """The vector of a query or an article. Of plain text, the first line is the title. Raises `NoKnownTerms`."""
        if (vector := next(self.embed_all([text], kind))) is None:
            raise NoKnownTerms("The model knows no word of this text, so it has no vector.")
        return vector

    def embed_all(self, texts: Iterable[str | Article], kind: VectorKind = "search") -> Iterator[Vector | None]:
        """Much quicker than `embed` for many texts. One with no known word gives None."""
        model, articles = self.stored.model, map(as_article, [texts] if isinstance(texts, str | Article) else texts)
        while some := list(islice(articles, _BATCH)):
            starts, ids, weights = self._vectors(tokenize(some), kind)
            origin: tuple[int | str, str]
            if kind == "pvtopic" and self.pvtopic:  # Its dimensions have no names.
                names, origin = ids.astype(str), (self.pvtopic.name, self.pvtopic.name)
            else:
                names, origin = model.names[ids], (model.number, model.space)
            columns = ids.tolist(), names.tolist(), weights.astype(float).round(DECIMALS + 2).tolist()
            for first, end in pairwise(starts.tolist()):
                ours, terms, values = (column[first:end] for column in columns)
                yield Vector(ours, terms, values, *origin) if ours else None

    def compare(self, one: str | Article, other: str | Article) -> Comparison:
        """Every text metric. Where the model knows no word of a text, the metrics of vectors are 0."""
        model, similarity, articles = self.stored.model, self._main.similarity, [as_article(one), as_article(other)]
        texts = tokenize(articles)
        meanings = meanings_of(texts, model.settings.stopwords)
        search = TwoVectors(self._vectors(texts, "search"), similarity)
        implicit = TwoVectors(self._vectors(texts, "implicit"), similarity)
        title_words = overlaps.shared_title_words(texts, meanings)
        rare = overlaps.shared_rare_terms(texts, meanings, self._common, 1 if model.settings.basic else 3)
        string = longest_common_string(*(" ".join(" ".join(a).lower().split()) for a in articles))
        return Comparison(
            search=search.score("cosine"),
            implicit_shared=len(implicit.overlap.ids),
            implicit_weighted=implicit.score("weighted"),
            implicit_cosine=implicit.score("cosine"),
            shared_title_words=len(title_words),
            longest_common_string=len(string),
            shared_rare_terms=sum(term.count(" ") + 1 for term in rare),
            pvtopic=TwoVectors(self._vectors(texts, "pvtopic"), similarity).dot() if self.pvtopic else None,
            search_terms=search.explained(model.names, "cosine"),
            implicit_terms=implicit.explained(model.names, "weighted"),
            title_words=title_words,
            common_string=string,
            rare_terms=rare,
        )

    def source(self, kind: VectorKind) -> Source:
        """What makes vectors of that kind."""
        check_kind(kind)
        source = self.pvtopic if kind == "pvtopic" else self.stored.model
        if source is None:
            raise GlassvecError("pvtopic vectors need a trained model, which `glassvec train pvtopic` makes.")
        return source

    def _vectors(self, texts: Texts, kind: VectorKind) -> Vectors:
        return vectors_of(self.source(kind), texts, np.ones(len(texts), bool), kind)

    @cached_property
    def _main(self) -> Terms:
        return Terms(self.stored, "basic" if self.stored.model.settings.basic else "full")

    @cached_property
    def _basic(self) -> Terms:
        return Terms(self.stored, "basic")

    @cached_property
    def _common(self) -> Array:
        return self.stored.part(COMMON_TERMS)["keys"]

    @cached_property
    def _partners(self) -> dict[str, list[Pair]]:
        partners = defaultdict(list)
        for pair in sorted(self.stored.synonyms, key=lambda pair: -pair.probability):
            partners[pair.term1].append(pair)
            partners[pair.term2].append(pair)
        return partners


def _warn_of_left_out(terms: Terms, *typed: str) -> None:
    for text in typed:
        if loose := terms.lookup.left_out(text):
            warnings.warn(f"{text!r} is no term, and counts without the {' and '.join(loose)}.", LeftOut, stacklevel=3)

"""The ways of turning articles into vectors that are compared: ours, and the keyword baselines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import Stemmer
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from glassvec.arrays import Array
from glassvec.embedding import Source, vectors_of
from glassvec.evaluation.retrieval import Embedded, Method
from glassvec.messages import VectorKind
from glassvec.query.model import Model
from glassvec.records.record import Record
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import Texts, tokenize
from glassvec.text.words import WORD
from glassvec.training.pvtopic import PvTopic

TITLE_WEIGHT = 2
K1, B = 2.0, 1.0
"""For BM25. With whole articles as queries these do as well as the usual 1.2 and 0.75, or better."""


def model_methods(model: Model) -> dict[str, Method]:
    terms, words = model.stored.model, model.terms(basic=True)
    frequencies = dict(zip(words.vocabulary.terms, words.frequencies.tolist(), strict=True))
    keywords = Keywords(terms.settings.stopwords, frequencies, terms.articles)
    return {
        "search": partial(_our_vectors, terms, "search"),
        "implicit": partial(_our_vectors, terms, "implicit"),
        "TF-IDF": keywords.plain_tf_idf,
        "TF-IDF of stems": keywords.tf_idf,
        "BM25 of stems": keywords.bm25,
    }


def paragraph_method(file: Path) -> Method:
    return partial(_our_vectors, PvTopic.load(file), "pvtopic")


def _our_vectors(model: Source, kind: VectorKind, articles: Sequence[Record]) -> Embedded:
    starts, ids, weights = vectors_of(model, _texts(articles), np.ones(len(articles), bool), kind)
    rows = normalize(csr_array((weights.astype(float), ids, starts), (len(articles), int(ids.max(initial=0)) + 1)))
    return Embedded.alike(rows.toarray() if kind == "pvtopic" else rows)


class Keywords:
    """They see every word as our tokenizer gives it, also those too rare for the model."""

    def __init__(self, stopwords: frozenset[str], frequencies: Mapping[str, int], articles: int) -> None:
        """`frequencies` says how many of the corpus's `articles` hold each word."""
        self._stopwords, self._frequencies, self._articles = stopwords, frequencies, articles
        self._stemmer = Stemmer.Stemmer("english", 0)

    def plain_tf_idf(self, articles: Sequence[Record]) -> Embedded:
        """Knows nothing of the corpus."""
        counts, _ = self._counts(articles, stemmed=False)
        return _tf_idf(counts, (counts > 0).sum(axis=0), len(articles))

    def tf_idf(self, articles: Sequence[Record]) -> Embedded:
        return _tf_idf(*self._with_corpus(articles))

    def bm25(self, articles: Sequence[Record]) -> Embedded:
        """A query's counts add up to 1, so that the scores of different queries can be compared."""
        counts, frequencies, size = self._with_corpus(articles)
        lengths, saturated = counts.sum(axis=1), counts.copy()
        damping = K1 * (1 - B + B * lengths / max(lengths.mean(), 1))
        saturated.data *= (K1 + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
        saturated.data *= np.log((size + 1) / (frequencies + 0.5))[counts.indices]
        return Embedded(normalize(counts, "l1"), saturated)

    def _with_corpus(self, articles: Sequence[Record]) -> tuple[csr_array, Array, int]:
        """Counts of stems, how many articles here and in the corpus hold each stem, and how many there are."""
        counts, stems = self._counts(articles, stemmed=True)
        known = np.minimum([self._by_stem[stem] for stem in stems], self._articles)
        return counts, (counts > 0).sum(axis=0) + known, len(articles) + self._articles

    def _counts(self, articles: Sequence[Record], *, stemmed: bool) -> tuple[csr_array, list[str]]:
        texts = _texts(articles)
        meanings = meanings_of(texts, self._stopwords)
        words = ["", *meanings.lexicon.spell(meanings.words).decoded()]
        names, columns = np.unique(self._stemmer.stemWords(words) if stemmed else words, return_inverse=True)
        fields = np.arange(2 * len(articles)).repeat(np.diff(texts.spans))
        kept = meanings.flags[texts.tokens] & WORD > 0
        places = fields[kept] // 2, columns[1:][texts.tokens[kept]]
        weights = np.where(fields[kept] % 2, 1.0, TITLE_WEIGHT)
        return csr_array((weights, places), (len(articles), len(names))), names.tolist()

    @cached_property
    def _by_stem(self) -> Counter[str]:
        """An article with two words of one stem counts twice."""
        totals: Counter[str] = Counter()
        for word, count in self._frequencies.items():
            totals[self._stemmer.stemWord(word)] += count
        return totals


def _tf_idf(counts: csr_array, frequencies: Array, size: int) -> Embedded:
    counts.data = (1 + np.log(counts.data)) * (1 + np.log((size + 1) / (frequencies + 1)))[counts.indices]
    return Embedded.alike(normalize(counts))


def _texts(articles: Sequence[Record]) -> Texts:
    return tokenize((article.title, article.abstract) for article in articles)

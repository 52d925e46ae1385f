"""The search vector against its definition in docs/search.md."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.arrays import starts_of
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.text.texts import tokenize
from glassvec.text.words import CAPITALS, WORD
from tests import reference
from tests.unit.model.built import Built, listed
from tests.unit.model.test_against_reference import TEXTS, generated

ARTICLES = generated(250, seed=3)


class Definition:
    """In floating point, from the articles and the term vectors."""

    def __init__(self, articles, built):
        self.built, self.settings, self.size = built, built.model.settings, len(articles)
        words = [[{t.word for t in self.read(text) if t.flags & WORD} for text in article] for article in articles]
        self.titles = Counter(word for title, _ in words for word in title)
        self.abstracts = Counter(word for _, abstract in words for word in abstract)
        self.both = Counter(word for title, abstract in words for word in title & abstract)

    def read(self, text):
        return reference.read(text, self.settings)

    def occurrences(self, text):
        tokens, terms = self.read(text), self.built.terms
        words = [w.upper() if f & CAPITALS and w.upper() in terms else w for f, w, _ in tokens if f & WORD]
        return [term for term in words + [phrase for _, phrase in reference.runs(tokens)] if term in terms]

    def holders(self, term):
        return max(self.titles[term] + self.abstracts[term] - self.both[term], self.built.frequencies[term]) + 1

    def rarity(self, term):
        return 1 + math.log((self.size + 1) / self.holders(term))

    def neighbours(self, term):
        return {other: weight / 4096 for other, weight in self.built.vectors[term][:128]}

    def topicality(self, term):
        both, length = self.both[term], math.hypot(*self.neighbours(term).values())
        return ((both + 1) / (self.abstracts[term] + 10) * (1 + length)) ** 0.25 * (both + 4) / (self.titles[term] + 5)

    def parts(self, article):
        """The strengths of the article's own terms, and the votes for every neighbour."""
        counts = Counter(4 * self.occurrences(article[0]) + self.occurrences(article[1]))
        power = len(counts) / (len(counts) + 5)
        own = {
            term: (1 + math.log(n)) * self.rarity(term) ** 1.25 * self.topicality(term) ** power / (1 + (" " in term))
            for term, n in counts.items()
        }
        says = {term: strength * self.rarity(term) for term, strength in own.items()}
        floor, votes = [*sorted(says.values(), reverse=True)[32:], 0][0], Counter()
        for term in (term for term, say in says.items() if say > floor):
            for other, share in unit({other: w**2 for other, w in self.neighbours(term).items()}).items():
                commonness = math.sqrt(self.holders(other) / (self.holders(other) + self.size / 300))
                votes[other] += (says[term] - floor) * share * commonness
        return own, votes

    def vector(self, article):
        (own, votes), limit = self.parts(article), self.settings.dimensions
        near = unit({term: math.sqrt(vote) for term, vote in reference.strongest(votes.items(), limit)})
        both = Counter(unit(own)) + Counter({term: weight / 2 for term, weight in near.items()})
        return unit(dict(reference.strongest(both.items(), limit)))


def unit(weights):
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def embedded(model, articles, wanted=None):
    wanted = np.ones(len(articles), bool) if wanted is None else np.array(wanted, bool)
    vectors = model.search_vectors(tokenize(articles), wanted)
    assert vectors.weights.dtype == np.float32
    return listed(model, vectors)


def check(corpus, built, articles):
    definition = Definition(corpus, built)
    for article, vector in zip(articles, embedded(built.model, articles), strict=True):
        weights = [weight for _, weight in vector]
        assert weights == sorted(weights, reverse=True)
        assert all(weights)
        assert dict(vector) == pytest.approx(definition.vector(article), abs=3e-4)


@pytest.fixture(scope="module")
def built():
    """With random term vectors, as so small a corpus gives only short ones."""
    built, random = Built(ARTICLES, ModelSettings(synonyms=False)), np.random.default_rng(0)
    sizes = random.integers(0, 301, len(built.terms))
    ids = [random.choice(len(sizes), size, replace=False) for size in sizes]
    weights = [np.sort(random.integers(900, 30_000, size))[::-1] for size in sizes]
    vectors = Vectors(starts_of(sizes), np.concatenate(ids).astype("u4"), np.concatenate(weights).astype("u2"))
    built.model = replace(built.model, vectors=vectors)
    built.vectors = dict(zip(built.model.names, listed(built.model, vectors), strict=True))
    return built


def test_abstracts_and_titles_follow_the_definition(built):
    long = (ARTICLES[0][0], " ".join(abstract for _, abstract in ARTICLES[:6]))
    own, votes = Definition(ARTICLES, built).parts(long)
    assert len(own) > 32
    assert len(votes) > 300
    check(ARTICLES, built, [long, *ARTICLES[:12], *((title, "") for title, _ in ARTICLES[:12]), ("", ""), ("qqq", "")])


@settings(max_examples=25)
@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=12), st.integers(1, 3), st.booleans())
def test_corpora_full_of_overlapping_phrases_follow_the_definition(articles, min_articles, basic):
    chosen = ModelSettings(synonyms=False, min_articles=min_articles, bin_size=3, basic=basic)
    check(articles, Built(articles, chosen), articles)


@given(st.lists(st.tuples(st.integers(0, len(ARTICLES) - 1), st.booleans()), max_size=6))
def test_a_vector_does_not_depend_on_its_batch(built, batch):
    alone = [embedded(built.model, [ARTICLES[at]])[0] if wanted else [] for at, wanted in batch]
    assert embedded(built.model, [ARTICLES[at] for at, _ in batch], [wanted for _, wanted in batch]) == alone


@pytest.mark.parametrize("dimensions", [5, 300])
def test_a_vector_does_not_depend_on_ids(built, dimensions):
    model = replace(built.model, settings=replace(built.model.settings, dimensions=dimensions))
    order = np.random.default_rng(0).permutation(len(model.vocabulary))
    starts, ids, weights = model.vectors
    entries = np.concatenate([np.arange(starts[term], starts[term + 1]) for term in order])
    vectors = Vectors(starts_of(np.diff(starts)[order]), order.argsort().astype("u4")[ids[entries]], weights[entries])
    renumbered = replace(
        model,
        vocabulary=Vocabulary(model.names[order].tolist()),
        frequencies=model.frequencies[order],
        mentions=model.mentions[order],
        vectors=vectors,
    )
    found = embedded(model, ARTICLES)
    assert embedded(renumbered, ARTICLES) == found
    assert max(map(len, found)) == dimensions


def test_equal_terms_are_cut_in_alphabetical_order():
    model = Built([("", "zinc, iron, copper")] * 5, ModelSettings(synonyms=False, dimensions=2)).model
    assert [term for term, _ in embedded(model, [("zinc, iron, copper", "")])[0]] == ["copper", "iron"]

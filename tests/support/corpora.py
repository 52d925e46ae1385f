"""Synthetic articles, and a model in a form that does not depend on its ids."""

import random
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import xxhash

from glassvec.arrays import Array
from glassvec.model.blocks import Block
from glassvec.model.model import TermModel
from glassvec.model.stored import block_name
from glassvec.records.record import Record
from glassvec.refresh.job import Job
from glassvec.refresh.matrix import layout_of
from glassvec.training.pvtopic import PvTopic

_TOPICS = 30
_GENERAL = ["patient", "patients", "study", "studies", "cell", "cells", "effect", "risk", "level", "trial"]
_STOP_WORDS = ["the", "of", "and", "in", "with", "for", "was", "no", "all", "a"]
_ENDINGS = ("ation", "ated", "ating", "ate", "ates")


class _Topic(NamedTuple):
    words: list[str]
    family: list[str]
    phrases: list[str]
    long_form: str
    abbreviation: str


@cache
def _language() -> tuple[list[_Topic], list[str]]:
    """Topics and rare words. They are the same for every seed, so that corpora can be mixed."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
    unused = list(dict.fromkeys("".join(rng.choices(syllables, k=3)) + rng.choice("lmnr") for _ in range(3000)))

    def take(count: int) -> list[str]:
        return [unused.pop() for _ in range(count)]

    topics = []
    for index in range(_TOPICS):
        name, stem = take(2)
        parts, long_form = rng.choice(["1", "2", "D"]), take(3)
        phrases = [" ".join(take(2)), f"{name} {parts}", f"{name[:3].upper()}-{index}"]
        abbreviation = "".join(word[0] for word in long_form).upper()
        topics.append(_Topic(take(10), [stem + e for e in _ENDINGS], phrases, " ".join(long_form), abbreviation))
    return topics, take(1500)


def make_records(n: int, seed: int, first_pmid: int = 1) -> list[Record]:
    """Articles with consecutive PMIDs, each on one topic and eligible for a vector.

    A topic has its own words, phrases, family of words with one stem, and defined abbreviation, which other
    articles use as a lower-case word. Rare words keep entering the vocabulary as a corpus grows.
    """
    rng = random.Random(seed)
    topics, rare = _language()
    records = []
    for pmid in range(first_pmid, first_pmid + n):
        topic, other, third = rng.choices(topics, k=3)
        pieces = [
            *rng.choices(topic.words, k=rng.randint(7, 12)),
            *rng.sample(topic.family, 3),
            *rng.choices(topic.phrases, k=3),
            *rng.choices(_GENERAL, k=3),
            *rng.choices(_STOP_WORDS, k=8),
            *(rare[int(len(rare) * rng.random() ** 3)] for _ in range(3)),
            f"{topic.long_form} ({topic.abbreviation})",
            other.abbreviation.lower(),
            third.abbreviation.lower(),
        ]
        rng.shuffle(pieces)
        sentences = (" ".join(pieces[at : at + 8]) for at in range(0, len(pieces), 8))
        abstract = " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
        title = f"{rng.choice(topic.words).title()} of {topic.phrases[0]} in {topic.phrases[1]}."
        records.append(Record(pmid, title, abstract, year=rng.randint(1990, 2025)))
    return records


def make_pvtopic(seed: int) -> PvTopic:
    """A model of the synthetic articles' words. Its weights are random, which spares the training."""
    words = sorted({word for record in make_records(200, 0) for word in record.abstract.lower().split()})
    weights = np.random.default_rng(seed).normal(size=(len(words), 8)).astype(np.float32)
    return PvTopic(words, np.ones(len(words), np.int64), weights, epochs=10)


def blocks_of(job: Job, matrix: str) -> Iterator[Block]:
    """The stored counters of the `basic` or the `full` model."""
    for first in layout_of(job, matrix).edges:
        yield Block.from_arrays(job.kept(block_name(matrix, first)))


def by_text(job: Job, model: TermModel) -> dict[str, Any]:
    """A generation's terms, frequencies, pair counts and term vectors, keyed by text.

    A term's row of counts and its vector are each given as their length and a digest. Whatever is left under
    an id that is out of use shows under the empty string.
    """
    found: dict[str, Any] = {"articles": model.articles, "terms": sorted(model.vocabulary.ids)}
    for matrix in ["basic"] if job.settings.basic else ["basic", "full"]:
        terms = job.vocabulary(matrix).terms
        hashes = _hashes(terms)
        found[f"{matrix} frequencies"] = _frequencies(terms, layout_of(job, matrix).frequencies)
        found[f"{matrix} counts"] = rows = {}
        for block in blocks_of(job, matrix):
            rows |= _digests(terms[block.first :], block.starts, hashes[block.columns], block.counts)
    terms, (starts, ids, weights) = model.vocabulary.terms, model.vectors
    places = np.arange(len(ids)) - np.repeat(starts[:-1], np.diff(starts))
    found["frequencies"] = _frequencies(terms, model.frequencies)
    found["vectors"] = _digests(terms, starts, _hashes(terms)[ids], places << 32 | weights)
    return found


def _frequencies(terms: list[str], frequencies: Array) -> dict[str, int]:
    return {term: n for term, n in zip(terms, frequencies.tolist(), strict=True) if term or n}


def _hashes(terms: list[str]) -> Array:
    return np.array([xxhash.xxh3_64_intdigest(term.encode()) for term in terms], np.uint64)


def _digests(terms: list[str], starts: Array, hashes: Array, values: Array) -> dict[str, tuple[int, int]]:
    mixed = (hashes + values.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    sums = np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed * mixed)])[starts])
    rows = zip(terms, np.diff(starts).tolist(), sums.tolist(), strict=False)
    return {term: (size, digest) for term, size, digest in rows if size}

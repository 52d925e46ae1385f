"""A whole refresh. A batch build is the same thing, started from nothing."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import orjson

from glassvec.arrays import padded
from glassvec.model.census import Census, choose_abbreviations, choose_words
from glassvec.model.model import TermModel
from glassvec.model.search import mentions_of
from glassvec.model.stored import DOSSIER, SYNONYMS, StoredModel
from glassvec.model.vocabulary import Vocabulary, kind_of
from glassvec.refresh.beside import beside
from glassvec.refresh.common_terms import keep_common_terms, update_word_runs
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, Runner
from glassvec.refresh.matrix import Matrix, update_matrix
from glassvec.refresh.terms import find_phrases, update_census
from glassvec.synonyms.pairs import Pair

_EXAMPLES = 50


@dataclass(frozen=True)
class Outcome:
    model: TermModel
    synonyms: list[Pair]
    summary: dict[str, Any]
    """The model's counts and what changed, as the `models` topic gives them."""

    def stored(self, job: Job) -> StoredModel:
        return StoredModel(self.summary, lambda: self.model, job.packed)


def refresh(job: Job, run: Runner, registry: Registry) -> Outcome:
    plan, settings = job.plan, job.settings
    least = settings.thresholds(plan.articles)

    with beside(run, partial(update_word_runs, job)) as common_runs:
        census = update_census(job, run)
        name, words = "basic", choose_words(census, least)
        vocabulary = registry.vocabulary(words)
        keep_common_terms(job, census, common_runs())
    matrix = basic = update_matrix(job, run, name, vocabulary)
    with beside(run, lambda run: _keep_synonyms(job, run, census, basic)) as synonyms:
        if not settings.basic:
            phrases = find_phrases(job, run, basic.strong_pairs)
            abbreviations = choose_abbreviations(census, least, settings.abbreviations)
            name, vocabulary = "full", registry.vocabulary(words + phrases + abbreviations)
            matrix = update_matrix(job, run, name, vocabulary)
        model, summary = _assemble(job, census, vocabulary, job.vocabulary(name, inherited=True), matrix)
        pairs = synonyms()
    return Outcome(model, pairs, summary | {"synonyms": len(pairs)})


def _keep_synonyms(job: Job, run: Runner, census: Census, basic: Matrix) -> list[Pair]:
    pairs = []
    if job.settings.synonyms:
        from glassvec.refresh.synonyms import find_synonyms  # It imports much of SciPy.

        pairs = find_synonyms(job, run, census, basic)
    else:
        job.keep(DOSSIER, {})
    job.keep(SYNONYMS, {"json": np.frombuffer(orjson.dumps(pairs, default=list), np.uint8)})
    return pairs


def _assemble(
    job: Job, census: Census, vocabulary: Vocabulary, before: Vocabulary, matrix: Matrix
) -> tuple[TermModel, dict[str, Any]]:
    plan, ids = job.plan, vocabulary.ids
    entered = sorted(ids.keys() - before.ids.keys(), key=lambda term: (-matrix.frequencies[ids[term]], term))
    inherited = job.inherited("admitted")
    admitted = padded(inherited["models"] if inherited else np.zeros(0, np.uint32), len(vocabulary))
    admitted[[ids[term] for term in entered]] = plan.number
    job.keep("admitted", {"models": admitted})
    summary = {
        "model": plan.number,
        "space": plan.space,
        "articles": plan.articles,
        "terms": len(ids),
        "kinds": dict(Counter(map(kind_of, ids))),
        "pairs": matrix.pairs,
        "articles_recounted": matrix.changed_articles,
        "terms_entered": len(entered),
        "terms_left": len(before.ids.keys() - ids.keys()),
        "commonest_entered": entered[:_EXAMPLES],
    }
    by_id = matrix.frequencies, mentions_of(vocabulary, census), admitted, matrix.vectors
    return TermModel(plan.number, plan.space, plan.articles, job.settings, vocabulary, *by_id), summary

"""A whole refresh. A batch build is the same thing, started from nothing."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

from glassvec.arrays import padded
from glassvec.model.census import choose_abbreviations, choose_words
from glassvec.model.model import TermModel
from glassvec.model.search import mentions_of
from glassvec.model.stored import BASIC_VECTORS, DOSSIER, SYNONYMS, StoredModel
from glassvec.model.vocabulary import kind_of
from glassvec.refresh.common_terms import update_common_terms
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, Runner
from glassvec.refresh.matrix import update_matrix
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

    census = update_census(job, run)
    name, words = "basic", choose_words(census, least)
    vocabulary = registry.vocabulary(words)
    matrix = basic = update_matrix(job, run, name, vocabulary)
    if not settings.basic:
        job.keep(BASIC_VECTORS, basic.vectors._asdict())
        phrases = find_phrases(job, run, basic.strong_pairs)
        abbreviations = choose_abbreviations(census, least, settings.abbreviations)
        name, vocabulary = "full", registry.vocabulary(words + phrases + abbreviations)
        matrix = update_matrix(job, run, name, vocabulary)
    update_common_terms(job, run, census)
    synonyms = []
    if settings.synonyms:
        from glassvec.refresh.synonyms import find_synonyms  # It imports much of SciPy.

        synonyms = find_synonyms(job, run, census, basic)
    job.keep(SYNONYMS, {"json": np.frombuffer(orjson.dumps(synonyms, default=list), np.uint8)})
    if not settings.synonyms:
        job.keep(DOSSIER, {})

    before = job.vocabulary(name, inherited=True).ids
    entered = [term for term in vocabulary.ids if term not in before]
    inherited = job.inherited("admitted")
    admitted = padded(inherited["models"] if inherited else np.zeros(0, np.uint32), len(vocabulary))
    admitted[[vocabulary.ids[term] for term in entered]] = plan.number
    job.keep("admitted", {"models": admitted})

    entered.sort(key=lambda term: (-matrix.frequencies[vocabulary.ids[term]], term))
    summary = {
        "model": plan.number,
        "space": plan.space,
        "articles": plan.articles,
        "terms": len(vocabulary.ids),
        "kinds": dict(Counter(map(kind_of, vocabulary.ids))),
        "pairs": matrix.pairs,
        "synonyms": len(synonyms),
        "articles_recounted": matrix.changed_articles,
        "terms_entered": len(entered),
        "terms_left": len(before.keys() - vocabulary.ids.keys()),
        "commonest_entered": entered[:_EXAMPLES],
    }
    model = TermModel(
        plan.number,
        plan.space,
        plan.articles,
        settings,
        vocabulary,
        matrix.frequencies,
        mentions_of(vocabulary, census),
        admitted,
        matrix.vectors,
    )
    return Outcome(model, synonyms, summary)

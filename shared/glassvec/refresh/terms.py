"""The steps that choose the terms: the census of words, and the search for phrases."""

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.model import phrases
from glassvec.model.census import Census, add_up, take_census
from glassvec.refresh.job import Job, Runner, step
from glassvec.text.lexicon import meanings_of


def update_census(job: Job, run: Runner) -> Census:
    inherited = job.inherited("census")
    changes = map(Census.from_arrays, run(count_words, len(job.shards)))
    census = add_up(changes, Census.from_arrays(inherited) if inherited else None)
    job.keep("census", census.to_arrays())
    return census


@step
def count_words(job: Job, shard: int) -> Arrays:
    return add_up(
        take_census(
            articles.segment.texts,
            meanings_of(articles.segment.texts, job.settings.stopwords),
            articles.now.astype(np.int8) - articles.before,
            definitions=not job.settings.basic,
        )
        for articles in job.articles(shard, only_changed=True)
    ).to_arrays()


def find_phrases(job: Job, run: Runner, strong_pairs: Array) -> list[str]:
    """Candidates are counted afresh: only pairs with a high odds ratio are, and those are few."""
    job.note("strong pairs", {"pairs": strong_pairs})
    found = phrases.merge(phrases.PhraseCounts(**arrays) for arrays in run(count_phrases, len(job.shards)))
    return phrases.choose_phrases(found, job.vocabulary("basic"), job.settings.thresholds(job.plan.articles))


@step
def count_phrases(job: Job, shard: int) -> Arrays:
    pairs = job.once("strong pairs", lambda: phrases.Pairs.of(job.noted("strong pairs")["pairs"]))
    words = job.vocabulary("basic")
    return phrases.merge(
        phrases.count_phrases(
            articles.segment.texts,
            words.units(meanings_of(articles.segment.texts, job.settings.stopwords)),
            articles.now,
            pairs,
        )
        for articles in job.articles(shard)
    )._asdict()

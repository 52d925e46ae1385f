"""The steps that keep track of which terms are common, so that any other is known to be rare."""

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.model import grams
from glassvec.model.census import ABSTRACTS, Census
from glassvec.model.grams import COMMON_ABSTRACTS, GramCounts
from glassvec.model.stored import COMMON_TERMS
from glassvec.refresh.job import Job, Runner, step
from glassvec.text.lexicon import meanings_of

_BUCKETS = 32
_WIDTH = (1 << grams.KEY_BITS) // _BUCKETS


def update_word_runs(job: Job, run: Runner) -> list[Array]:
    """The keys of the common ones. A basic model knows words only."""
    if job.settings.basic:
        return []
    changed = [shard for shard, result in enumerate(run(count_word_runs, len(job.shards))) if result["changed"]]
    job.note("word runs", {"shards": np.array(changed, np.int64)})
    keys = [result["keys"] for result in run(fold_word_runs, _tasks(job))]
    job.forget(f"word runs/{shard}/{task}" for shard in changed for task in range(_tasks(job)))
    return keys


def keep_common_terms(job: Job, census: Census, runs: list[Array]) -> None:
    words = grams.word_keys(census.words[census.counts[:, ABSTRACTS] >= COMMON_ABSTRACTS].decoded())
    job.keep(COMMON_TERMS, {"keys": np.sort(np.concatenate([words, *runs]))})


@step
def count_word_runs(job: Job, shard: int) -> Arrays:
    changes = grams.add_up(
        grams.count_grams(
            articles.segment.texts,
            meanings_of(articles.segment.texts, job.settings.stopwords),
            articles.now.astype(np.int8) - articles.before,
        )
        for articles in job.articles(shard, only_changed=True)
    )
    for task in range(_tasks(job) if len(changes.keys) else 0):
        buckets = _buckets(job, task)
        job.note(
            f"word runs/{shard}/{task}", changes.between(buckets.start * _WIDTH, buckets.stop * _WIDTH).to_arrays()
        )
    return {"changed": np.array(len(changes.keys) > 0)}


@step
def fold_word_runs(job: Job, task: int) -> Arrays:
    shards, common = job.noted("word runs")["shards"].tolist(), []
    changes = grams.add_up(GramCounts.from_arrays(job.noted(f"word runs/{shard}/{task}")) for shard in shards)
    for bucket in _buckets(job, task):
        before = job.inherited(f"word runs/{bucket}")
        parts = [GramCounts.from_arrays(before)] if before else []
        total = grams.add_up([*parts, changes.between(bucket * _WIDTH, (bucket + 1) * _WIDTH)])
        job.keep(f"word runs/{bucket}", total.to_arrays())
        common.append(total.keys[total.counts >= COMMON_ABSTRACTS])
    return {"keys": np.concatenate(common)}


def _tasks(job: Job) -> int:
    return min(max(len(job.shards), 1), _BUCKETS)


def _buckets(job: Job, task: int) -> range:
    return range(task * _BUCKETS // _tasks(job), (task + 1) * _BUCKETS // _tasks(job))

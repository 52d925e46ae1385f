"""Which method best finds the articles that belong together?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from glassvec.arrays import Arrays
from glassvec.errors import InputError
from glassvec.evaluation import gold
from glassvec.evaluation.retrieval import MIN_RELEVANT, NEAREST, Method, Task, heading_task, pair_task, topic_task
from glassvec.evaluation.statistics import Estimates, area_under_roc, spearman
from glassvec.evaluation.tables import table
from glassvec.progress import Progress, silent
from glassvec.records.record import NO_PMID, Record

OURS = "search"


@dataclass(frozen=True)
class Result:
    task: Task
    scores: Arrays
    """By method."""
    estimates: Estimates

    @classmethod
    def of(cls, task: Task, methods: Mapping[str, Method], draws: int, progress: Progress = silent) -> "Result":
        scores = {}
        for name, method in methods.items():
            embedded = method(task.articles)
            with progress(f"{task.name}: {name}", 1):
                scores[name] = task.score(embedded)
        return cls(task, scores, Estimates.of(task.statistic, scores, task.truth, draws))


def read_tasks(paths: Sequence[Path]) -> Iterator[Task]:
    files = gold.find(paths, [gold.TOPICS, gold.AUTHORS, gold.SENTENCES, gold.ARTICLES])
    articles = gold.read_articles(files[gold.ARTICLES] if files[gold.TOPICS] or files[gold.AUTHORS] else [])
    for judged in (gold.read_judged(file, gold.TOPICS) for file in files[gold.TOPICS]):
        named, places = gold.placed(judged, (pmid for _, pmid in judged.pairs), articles)
        pools = [pool for pool in gold.pools(judged, places) if MIN_RELEVANT <= sum(pool.values()) < len(pool)]
        if not pools:
            raise InputError(f"{judged.file}: no topic has {MIN_RELEVANT} relevant articles and one that is not.")
        yield topic_task(judged.name, named, pools)
    for judged in (gold.read_judged(file, gold.AUTHORS) for file in files[gold.AUTHORS]):
        named, places = gold.placed(judged, chain.from_iterable(judged.pairs), articles)
        yield pair_task(judged.name, "AUC", named, places.reshape(-1, 2), judged.values, area_under_roc)
    for judged in (gold.read_judged(file, gold.SENTENCES) for file in files[gold.SENTENCES]):
        texts = [Record(NO_PMID, text) for text in chain.from_iterable(judged.pairs)]
        yield pair_task(judged.name, "Spearman", texts, np.arange(len(texts)).reshape(-1, 2), judged.values, spearman)


def read_heading_task(file: Path) -> Task:
    indexed = gold.read_indexed(file)
    if len(indexed) <= NEAREST:
        need = f"{NEAREST + 1} articles whose mesh lists {gold.MIN_HEADINGS} headings"
        raise InputError(f"{file}: it takes {need}, and the file has {len(indexed)}.")
    return heading_task(*zip(*indexed, strict=True))


def report(results: Sequence[Result]) -> Iterator[str]:
    """Lines of Markdown."""
    methods, estimates = list(results[0].scores), [result.estimates for result in results]
    columns = [f"{task.name}: {task.measure}, {task.size}" for task in (result.task for result in results)]
    yield from ["## Retrieval", "", "With 95% bootstrap intervals, which are paired for differences.", ""]
    yield from table(["Method", *columns], ([name, *(e.interval(name) for e in estimates)] for name in methods))
    leads = ([f"{OURS} − {name}", *(e.lead(OURS, name) for e in estimates)] for name in methods if name != OURS)
    yield from table(["Difference", *(result.task.name for result in results)], leads)
    for result in results:
        if result.task.name == "MeSH":
            values = result.estimates.values
            gains = (
                f"{values[OURS] / values[name] - 1:+.1%} on {name}"
                for name in methods
                if "TF-IDF" in name and values[name]
            )
            yield from [f"In MeSH agreement, {OURS} is {' and '.join(gains)}.", ""]

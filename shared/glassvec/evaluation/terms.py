"""Tables 3 to 7 of Smalheiser and Bonifield: how well do the term metrics agree with people?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path
from typing import get_args

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.evaluation.gold import Judged
from glassvec.evaluation.methods import paragraph_method
from glassvec.evaluation.statistics import FOLDS, Estimates, fold_test, observed, spearman
from glassvec.evaluation.tables import correlations, p_value, table, triangle
from glassvec.progress import Progress, silent
from glassvec.query.model import Model
from glassvec.query.names import DEFAULT_METRIC, Metric
from glassvec.query.word2vec import Word2Vec
from glassvec.records.record import NO_PMID, Record

MIN_PAIRS = 3 * FOLDS
Pair = tuple[str, str]
Scores = dict[str, dict[Pair, float | None]]
"""By metric. None is a pair that it does not know."""


def metric_scores(model: Model, pairs: Sequence[Pair], basic: bool, progress: Progress = silent) -> Scores:
    metrics, scores = dict.fromkeys((DEFAULT_METRIC, *get_args(Metric))), {}
    with progress("score", len(metrics)) as advance:
        for metric in metrics:
            scores[str(metric)] = dict(zip(pairs, model.terms(basic=basic).score_all(pairs, metric), strict=True))
            advance(1)
    return scores


def trained_scores(pairs: Sequence[Pair], word_vectors: Path | None, pvtopic: Path | None) -> Scores:
    terms, scores = list(dict.fromkeys(chain.from_iterable(pairs))), {}
    if word_vectors:
        word2vec = Word2Vec(word_vectors, terms)
        scores["word2vec"] = {pair: word2vec.score(*pair) for pair in pairs}
    if pvtopic:
        rows = paragraph_method(pvtopic)([Record(NO_PMID, term) for term in terms]).documents
        units = dict(zip(terms, rows, strict=True))
        scores["pvtopic"] = {(one, other): float(units[one] @ units[other]) or None for one, other in pairs}
    return scores


@dataclass(frozen=True)
class Agreement:
    judged: Judged
    scores: Arrays
    """By metric, the first being the one that the others are compared with. NaN is a pair that it does not know."""
    common: Array
    """Which pairs every metric knows."""
    estimates: Estimates
    """On those."""

    @classmethod
    def of(cls, judged: Judged, by_pair: Scores, draws: int) -> "Agreement":
        scores = {metric: np.array([found[pair] for pair in judged.pairs], float) for metric, found in by_pair.items()}
        common = np.isfinite(np.sum(list(scores.values()), axis=0))
        shared = {metric: values[common] for metric, values in scores.items()}
        estimates = Estimates.of(spearman, shared, judged.values[common], draws) if common.any() else Estimates({}, {})
        return cls(judged, scores, common, estimates)

    @property
    def is_large_enough(self) -> bool:
        return bool(self.common.sum() >= MIN_PAIRS)

    @property
    def coverage(self) -> str:
        return f"Every metric knows {self.common.sum():,} of {len(self.common):,} pairs."


def report(agreements: Sequence[Agreement], draws: int) -> Iterator[str]:
    """Lines of Markdown."""
    rows = (
        [a.judged.name, f"{a.common.sum():,} of {len(a.common):,}", *a.estimates.values.values()]
        for a in agreements
        if a.is_large_enough
    )
    yield from ["## Spearman with the judges, on the pairs that every metric knows", ""]
    yield from table(["Set", "Pairs", *agreements[0].scores], rows)
    for one, other in combinations((agreement.judged for agreement in agreements), 2):
        if one.pairs == other.pairs:
            between = observed(spearman, one.values, other.values)
            yield from [f"The judges of {one.name} and {other.name} agree at {between:.3f}.", ""]
    for agreement in agreements:
        yield from [f"## {agreement.judged.name}", ""]
        if agreement.is_large_enough:
            yield from _details(agreement, draws)
        else:
            yield from [f"{agreement.coverage} Too few to compare: it takes {MIN_PAIRS}.", ""]


def _details(agreement: Agreement, draws: int) -> Iterator[str]:
    truth, common, estimates = agreement.judged.values, agreement.common, agreement.estimates
    first, rows = next(iter(agreement.scores)), []
    for metric, scores in agreement.scores.items():
        known = np.isfinite(scores)
        own = (
            estimates
            if (known == common).all()
            else Estimates.of(spearman, {metric: scores[known]}, truth[known], draws)
        )
        lead = "" if metric == first else estimates.lead(first, metric)
        rows.append([metric, int(known.sum()), own.interval(metric), estimates.interval(metric), lead])
    yield from [f"{agreement.coverage} Intervals are 95%, by the bootstrap, and paired for differences.", ""]
    yield from table(["Metric", "Pairs known", "Spearman on those", "On the common pairs", f"Lead of {first}"], rows)
    shared = {metric: scores[common] for metric, scores in agreement.scores.items()}
    yield from correlations("Spearman", {"judges": truth[common]} | shared)
    yield from triangle("p, five-fold t-test", shared, lambda one, other: p_value(fold_test(one, other, truth[common])))

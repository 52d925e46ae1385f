"""Fit the same-stem scorer to the shipped labels, or measure it on their test part."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from cyclopts import App

from glassvec.arrays import Array
from glassvec.batch import Corpus
from glassvec.model.census import choose_words
from glassvec.model.settings import ModelSettings
from glassvec.records.samples import demo_files
from glassvec.refresh.ids import Registry
from glassvec.refresh.matrix import update_matrix
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.synonyms import gather_evidence
from glassvec.refresh.terms import update_census
from glassvec.synonyms import fitting, same_stem
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.labels import shipped_labels
from glassvec.synonyms.measures import chance_of
from glassvec.synonyms.quality import assess
from glassvec.synonyms.scorer import CUT, Scorer, shipped_scorer

FRACTIONS = (1, 4, 16)
"""The whole corpus, every 4th article and every 16th, so that the scorer is not fitted to one size."""
COMMON = 10
OTHER_CUTS = (0.85, 0.8, 0.7)

app = App(help=__doc__)


@app.command
def fit(*corpus: Path) -> None:
    """Rewrite the scorer in the package, from the fitting part of the labels and these article files."""
    target = Path(str(files("glassvec.synonyms"))) / f"{same_stem.KIND}.json"
    target.write_bytes(fitted_to(at_each_size(Corpus.read(corpus))).to_json())
    print(f"wrote {target}")


@app.command
def evaluate(*corpus: Path) -> None:
    """Print the scorer's quality on the test part of the labels, and its stability, as Markdown."""
    articles = Corpus.read(corpus)
    whole, *smaller = at_each_size(articles)
    demo = evidence_of(Corpus.read(demo_files()))
    print("| Articles | Floor | Cut | Published | Test pairs | Precision | Recall | AP | Calibration error |")
    print("| --- " * 9 + "|")
    report(whole, ModelSettings().min_articles)
    for evidence in (whole, *smaller, demo):
        report(evidence, COMMON)
    for cut in OTHER_CUTS:
        report(whole, COMMON, cut)
    print(f"\nFitted to {smaller[-1].articles:,} articles only:")
    narrow = fitted_to(smaller[-1:])
    for evidence in (smaller[-1], whole):
        report(evidence, COMMON, scorer=narrow)

    rows, labels = labelled(whole, "test")
    gated = np.mean(chance_of(whole)[rows[labels]] > same_stem.PAPER_GATE)
    print(f"\n{len(whole.candidates):,} candidates; the paper's gate drops {gated:.1%} of the synonyms.")
    earlier = evidence_of(articles, lambda rows: rows % 101 > 0)
    before, after = ({p[:2]: p.probability for p in same_stem.synonyms(e, "default")} for e in (earlier, whole))
    withdrawn = len(before.keys() - after.keys()) / len(before)
    changed = sum(after.get(pair, value) != value for pair, value in before.items()) / len(before)
    print(f"After 1% more articles, {withdrawn:.2%} of the pairs are withdrawn and {changed:.2%} change value.")


def fitted_to(corpora: Iterable[Evidence]) -> Scorer:
    parts, labels, stems = [], [], []
    for evidence in corpora:
        rows, answers = labelled(evidence, "fit")
        parts.append({name: values[rows] for name, values in same_stem.describe(evidence).items()})
        labels.append(answers)
        stems += same_stem.stems_of([evidence.candidates.words[i] for i in evidence.candidates.first[rows]])
    measures = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return fitting.fit(measures, np.concatenate(labels), stems)


def at_each_size(corpus: Corpus) -> Iterator[Evidence]:
    for step in FRACTIONS:
        yield evidence_of(corpus, lambda rows, step=step: rows % step == 0)


def evidence_of(corpus: Corpus, chosen: Callable[[Array], Array] = lambda rows: rows >= 0) -> Evidence:
    """What a refresh gathers from the chosen rows of each file. It reports what finding the synonyms costs."""
    everything = corpus.live
    corpus.live = [live & chosen(np.arange(len(live))) for live in everything]
    job = corpus.job(ModelSettings(basic=True))
    corpus.live, run = everything, thread_runner(job)
    census = update_census(job, run)
    vocabulary = Registry().vocabulary(choose_words(census, job.settings.thresholds(job.plan.articles)))
    basic = update_matrix(job, run, "basic", vocabulary)
    started = time.process_time()
    evidence = gather_evidence(job, run, same_stem.candidates(census, job.settings.min_articles), basic)
    same_stem.synonyms(evidence, job.settings.preset)
    print(f"{evidence.articles:,} articles: {time.process_time() - started:.1f} CPU-seconds", file=sys.stderr)
    return evidence


def labelled(evidence: Evidence, part: str) -> tuple[Array, Array]:
    """The candidates that have a label in this part, and their labels."""
    labels = shipped_labels(same_stem.KIND, part)
    found = {row: labels[pair] for row, pair in enumerate(evidence.candidates.pairs()) if pair in labels}
    return np.array(list(found), int), np.array(list(found.values()), bool)


def report(evidence: Evidence, floor: int, cut: float = CUT, scorer: Scorer | None = None) -> None:
    """A row for the pairs whose words are both in `floor` articles or more."""
    pairs = evidence.candidates
    probabilities = (scorer or shipped_scorer(same_stem.KIND)).probabilities(same_stem.describe(evidence))
    common = np.minimum(pairs.articles[pairs.first], pairs.articles[pairs.second]) >= floor
    rows, labels = labelled(evidence, "test")
    quality = assess(probabilities[rows][common[rows]], labels[common[rows]], cut)
    counts = (evidence.articles, floor, cut, (probabilities[common] >= cut).sum(), common[rows].sum())
    print("|", " | ".join([*(f"{n:,}" for n in counts), *(f"{value:.3f}" for value in quality)]), "|")


if __name__ == "__main__":
    app()

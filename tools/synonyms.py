"""Fit the synonym scorers to the shipped labels, or measure them on the labels that fitting never sees."""

import lzma
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from itertools import compress
from pathlib import Path

import numpy as np
from cyclopts import App

from glassvec.arrays import Array
from glassvec.batch import Corpus
from glassvec.model.settings import ModelSettings
from glassvec.records.samples import demo_files
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.synonyms import basic_model, describe_candidates
from glassvec.refresh.terms import update_census
from glassvec.synonyms import fitting, word_vectors
from glassvec.synonyms.candidates import Terms, in_order
from glassvec.synonyms.findings import Described
from glassvec.synonyms.forms import spellings
from glassvec.synonyms.kinds import KINDS
from glassvec.synonyms.labels import group_of, shipped_labels
from glassvec.synonyms.quality import assess
from glassvec.synonyms.scorer import CUT, Scorer

FRACTIONS = (1, 4, 16)
"""The whole corpus, every 4th article and every 16th, so that no scorer is fitted to one size."""
COMMON = 10
IRREGULAR_PLURALS = ("a", "ae", "i", "ces", "des", "ges", "ses", "ves", "men", "dren", "eet", "eeth", "ice", "eaux")
OTHER_CUTS = (0.85, 0.8, 0.7)

Findings = dict[str, Described]

app = App(help=__doc__)


@app.command
def fit(*corpus: Path) -> None:
    """Rewrite the scorers in the package, from the fitting part of the labels and these article files."""
    sizes = at_each_size(Corpus.read(corpus))
    for kind in KINDS:
        target = Path(str(files("glassvec.synonyms"))) / "scorers" / f"{kind}.json"
        target.write_bytes(fitted_to([findings[kind] for findings in sizes]).to_json())
        print(f"wrote {target}")


@app.command
def evaluate(*corpus: Path, vectors: Path | None = None, listed: Sequence[Path] = ()) -> None:
    """Print each kind's quality and stability as Markdown.

    Parameters
    ----------
    vectors
        Word vectors to compare with, in word2vec's format.
    listed
        A table of known pairs (term1, term2, kind; xz) whose recall to measure. Repeat it for more.
    """
    articles = Corpus.read(corpus)
    sizes, demo = at_each_size(articles), findings_of(Corpus.read(demo_files()))
    report_kinds(sizes[0])
    report_sizes(sizes, demo)
    report_stability(findings_of(articles, lambda rows: rows % 101 > 0), sizes[0])
    if vectors:
        report_vectors(sizes[0], vectors)
    if listed:
        job = articles.job(ModelSettings(basic=True))
        common = spellings(update_census(job, thread_runner(job)), COMMON)
        for file in listed:
            report_listed(sizes[0], common, file)


def at_each_size(corpus: Corpus) -> list[Findings]:
    return [findings_of(corpus, lambda rows, step=step: rows % step == 0) for step in FRACTIONS]


def findings_of(corpus: Corpus, chosen: Callable[[Array], Array] = lambda rows: rows >= 0) -> Findings:
    """What a refresh finds in the chosen rows of each file. It reports what that costs."""
    everything = corpus.live
    corpus.live = [live & chosen(np.arange(len(live))) for live in everything]
    job = corpus.job(ModelSettings(basic=True))
    corpus.live, run = everything, thread_runner(job)
    census, basic = basic_model(job, run)
    started = time.process_time()
    findings = {found.kind: found for found in describe_candidates(job, run, census, basic)}
    print(f"{job.plan.articles:,} articles: {time.process_time() - started:.1f} CPU-seconds", file=sys.stderr)
    return findings


def fitted_to(corpora: Sequence[Described]) -> Scorer:
    parts, labels, pairs = [], [], []
    for found in corpora:
        rows, answers = labelled(found, "fit")
        parts.append(found.measures_of(rows))
        labels.append(answers)
        pairs += [found.pairs[row] for row in rows]
    measures = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    groups = [group_of(corpora[0].kind, pair) for pair in pairs]
    return fitting.fit(measures, np.concatenate(labels), groups, len(set(pairs)) / len(pairs))


def labelled(found: Described, part: str, floor: int = 0) -> tuple[list[int], Array]:
    """The candidates with a label in this part and both terms in `floor` articles, and their labels."""
    labels, pairs = shipped_labels(found.kind, part), found.evidence.candidates
    common = np.minimum(pairs.articles[pairs.first], pairs.articles[pairs.second]) >= floor
    rows = [row for row, pair in enumerate(found.pairs) if pair in labels and common[row]]
    return rows, np.array([labels[found.pairs[row]] for row in rows], bool)


def published(findings: Findings) -> dict[Terms, float]:
    default = (found for found in findings.values() if KINDS[found.kind].is_default)
    return {pair[:2]: pair.probability for found in default for pair in found.accepted(found.probabilities({}))}


def right(found: Described, part: str, scorer: Scorer | None = None) -> str:
    """How many of a part's pairs that reach the cut are synonyms."""
    rows, labels = labelled(found, part)
    probabilities = scorer.probabilities(found.measures) if scorer else found.probabilities({})
    accepted = labels[probabilities[rows] >= CUT]
    return f"{accepted.mean():.3f} of {len(accepted)}" if len(accepted) else ""


def table(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    formats = {int: ",", float: ".3f"}
    print("|", " | ".join(format(cell, formats.get(type(cell), "")) for cell in cells), "|")


def report_kinds(findings: Findings) -> None:
    table("Kind", "Candidates", "Published", "Cut", "Test pairs", "Precision", "Recall", "AP", "Calibration error")
    tests = []
    for kind, found in findings.items():
        probabilities, (rows, labels) = found.probabilities({}), labelled(found, "test", COMMON)
        tests.append((probabilities[rows], labels))
        for cut in (CUT, *OTHER_CUTS) if kind == "same-stem" else (CUT,):
            counts = len(found.pairs), int((probabilities >= cut).sum())
            row(kind, *counts, str(cut), len(rows), *assess(probabilities[rows], labels, cut))
        if kind == "inflection":
            some = [is_irregular_plural(*sorted(found.pairs[at], key=len)) for at in rows]
            row("irregular plurals", "", "", str(CUT), sum(some), *assess(probabilities[rows][some], labels[some]))
    probabilities, labels = map(np.concatenate, zip(*tests, strict=True))
    counts = sum(len(found.pairs) for found in findings.values()), len(published(findings))
    row("all", *counts, str(CUT), len(labels), *assess(probabilities, labels))


def report_sizes(sizes: Sequence[Findings], demo: Findings) -> None:
    fractions, grown = [f"Test, 1/{step}" for step in FRACTIONS], [f"Fitted up to 1/{step}" for step in FRACTIONS[1:]]
    table("Kind", "Output", *fractions, "Test, demo", "Output, demo", *grown)
    for kind, whole in sizes[0].items():
        tests = (right(findings[kind], "test") for findings in (*sizes, demo))
        scorers = (fitted_to([findings[kind] for findings in sizes[first:]]) for first in range(1, len(sizes)))
        row(
            kind, right(whole, "output"), *tests, right(demo[kind], "demo"), *(right(whole, "test", s) for s in scorers)
        )


def report_stability(earlier: Findings, later: Findings) -> None:
    table("After 1% more articles", "Withdrawn", "With another value")
    after = published(later)
    for name, findings in {**{kind: {kind: found} for kind, found in earlier.items()}, "all": earlier}.items():
        if before := published(findings):
            changed = sum(after.get(pair, value) != value for pair, value in before.items())
            row(name, f"{len(before.keys() - after.keys()) / len(before):.2%}", f"{changed / len(before):.2%}")


def report_vectors(findings: Findings, file: Path) -> None:
    table("Kind", "Test pairs with vectors", "AP", f"AP of {file.stem}")
    tests = {kind: labelled(found, "test") for kind, found in findings.items()}
    cosines = word_vectors.cosines(file, [findings[kind].pairs[at] for kind, (rows, _) in tests.items() for at in rows])
    for kind, (rows, labels) in tests.items():
        found = findings[kind]
        known = [found.pairs[at] in cosines for at in rows]
        rows = list(compress(rows, known))
        rivals = found.probabilities({})[rows], (np.array([cosines[found.pairs[at]] for at in rows]) + 1) / 2
        row(kind, len(rows), *(assess(values, labels[known]).average_precision for values in rivals))


def report_listed(findings: Findings, articles: Mapping[str, int], file: Path) -> None:
    """The recall of a list's pairs of two common words."""
    table(file.name, "Pairs", "Candidates", "Published")
    kinds = defaultdict(set)
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        for one, other, kind in (line.rstrip("\n").split("\t") for line in lines):
            if one in articles and other in articles:
                is_plural = kind == "inflection" and is_irregular_plural(*sorted((one, other), key=len))
                kinds["irregular plural" if is_plural else kind].add(in_order(one, other))
    candidates, accepted = {pair for found in findings.values() for pair in found.pairs}, published(findings).keys()
    for kind, pairs in kinds.items():
        row(kind, len(pairs), len(pairs & candidates) / len(pairs), len(pairs & accepted) / len(pairs))


def is_irregular_plural(shorter: str, longer: str) -> bool:
    """Given two forms of one word. The lists do not say which are nouns, so the endings must."""
    is_regular = longer in (shorter + "s", shorter + "es", shorter[:-1] + "ies") or longer.endswith(("ed", "ing"))
    return not is_regular and any(word.endswith(IRREGULAR_PLURALS) for word in (shorter, longer))


if __name__ == "__main__":
    app()

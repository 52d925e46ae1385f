"""Fit the synonym scorers to the shipped labels, or measure them on the labels that fitting never sees."""

import lzma
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import numpy as np
from cyclopts import App

from glassvec.arrays import Array
from glassvec.batch import Corpus
from glassvec.model.settings import ModelSettings
from glassvec.records.samples import demo_files
from glassvec.refresh import synonyms_scan
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.synonyms import basic_model, describe_candidates
from glassvec.refresh.terms import update_census
from glassvec.synonyms import fitting
from glassvec.synonyms.candidates import Terms, in_order
from glassvec.synonyms.findings import Described
from glassvec.synonyms.forms import spellings
from glassvec.synonyms.kinds import KINDS
from glassvec.synonyms.labels import group_of, shipped_labels
from glassvec.synonyms.quality import assess
from glassvec.synonyms.sampling import SCANNED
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
def evaluate(*corpus: Path, listed: Sequence[Path] = ()) -> None:
    """Print each kind's quality and stability as Markdown.

    Parameters
    ----------
    listed
        A table of known pairs (term1, term2, kind; xz) whose recall to measure. Repeat it for more.
    """
    articles = Corpus.read(corpus)
    sizes, demo = at_each_size(articles), findings_of(Corpus.read(demo_files()))
    report_kinds(sizes[0])
    report_sizes(sizes, demo)
    surveys = [bounded(articles, len(articles) // step) for step in FRACTIONS[1:]]
    report_growth(sizes, surveys)
    report_drift(sizes, surveys)
    report_scans(sizes, [bounded(articles, *[len(articles) // step] * 2) for step in FRACTIONS[1:]])
    earlier = findings_of(articles, lambda rows: rows % 101 > 0)
    report_stability("After 1% more articles", earlier, sizes[0])
    report_stability("The same, past the survey's bound", earlier, bounded(articles, len(articles) * 100 // 101))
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


def bounded(corpus: Corpus, surveyed: int, scanned: int = SCANNED) -> Findings:
    """With smaller bounds, the corpus stands in for one that is larger than the real ones."""
    with patch.multiple(synonyms_scan, SURVEYED=surveyed, SCANNED=scanned):
        return findings_of(corpus)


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


def labelled(found: Described, part: str | None, floor: int = 0) -> tuple[list[int], Array]:
    """The candidates with a label in this part and both terms in `floor` articles, and their labels."""
    labels = shipped_labels(found.kind, part)
    rows = [row for row in common_rows(found, floor) if found.pairs[row] in labels]
    return rows, np.array([labels[found.pairs[row]] for row in rows], bool)


def common_rows(found: Described, floor: int) -> list[int]:
    pairs = found.evidence.candidates
    rows: list[int] = np.flatnonzero(
        np.minimum(pairs.articles[pairs.first], pairs.articles[pairs.second]) >= floor
    ).tolist()
    return rows


def published(findings: Findings) -> dict[Terms, float]:
    return {
        pair[:2]: pair.probability for found in findings.values() for pair in found.accepted(found.probabilities({}))
    }


def right(found: Described, part: str | None, scorer: Scorer | None = None) -> str:
    """How many of a part's pairs that reach the cut are synonyms."""
    rows, labels = labelled(found, part)
    probabilities = found.corrected(scorer).probabilities(found.measures) if scorer else found.probabilities({})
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
    table("Kind", "Output", "Output, demo", *(f"Test, 1/{step}" for step in FRACTIONS), "Test, demo")
    for kind, whole in sizes[0].items():
        tests = (right(findings[kind], "test") for findings in (*sizes, demo))
        row(kind, right(whole, "output"), right(demo[kind], "demo"), *tests)


def report_growth(sizes: Sequence[Findings], surveys: Sequence[Findings]) -> None:
    """Scorers that were fitted to a fraction, on the whole corpus: with no bound, and with a survey of that size."""
    names = "Fitted up to 1/{}, unbounded", "Fitted up to 1/{}, bounded", "Output, survey of 1/{}"
    table("Kind", *(name.format(step) for step in FRACTIONS[1:] for name in names))
    for kind, whole in sizes[0].items():
        cells = []
        for first, findings in enumerate(surveys, 1):
            scorer = fitted_to([smaller[kind] for smaller in sizes[first:]])
            cells += [right(found, "test", scorer) for found in (whole, findings[kind])]
            cells.append(right(findings[kind], f"survey 1/{FRACTIONS[first]}"))
        row(kind, *cells)


def report_drift(sizes: Sequence[Findings], surveys: Sequence[Findings]) -> None:
    """A survey of some size should score and publish as a corpus of that size does. All labels count."""
    table("Kind", "Fraction", "Published, corpus", "Survey", "Right, corpus", "Survey", "Uncorrected rise of the score")
    for kind in (name for name, kind in KINDS.items() if kind.is_bounded):
        for step, small, survey in zip(FRACTIONS[1:], sizes[1:], surveys, strict=True):
            both = small[kind], survey[kind]
            rise = float(survey[kind].scores().mean() + survey[kind].margin - small[kind].scores().mean())
            counts = (len(published({kind: found})) for found in both)
            row(kind, f"1/{step}", *counts, *(right(found, None) for found in both), rise)


def report_scans(sizes: Sequence[Findings], scans: Sequence[Findings]) -> None:
    """What the other kinds lose when only a fraction is scanned. All labels count."""
    table("Kind", "Fraction", "Published, all", "Scan", "Corpus", "Right, scan", "Corpus", "Common pairs kept")
    for kind in (name for name, kind in KINDS.items() if not kind.is_bounded):
        whole = published({kind: sizes[0][kind]})
        for step, small, scan in zip(FRACTIONS[1:], sizes[1:], scans, strict=True):
            both = scan[kind], small[kind]
            kept, few = (published({kind: found}) for found in both)
            common = whole.keys() & map(sizes[0][kind].pairs.__getitem__, common_rows(sizes[0][kind], COMMON * step))
            shares = *(right(found, None) for found in both), len(common & kept.keys()) / len(common)
            row(kind, f"1/{step}", len(whole), len(kept), len(few), *shares)


def report_stability(title: str, earlier: Findings, later: Findings) -> None:
    table(title, "Withdrawn", "With another value")
    after = published(later)
    for name, findings in {**{kind: {kind: found} for kind, found in earlier.items()}, "all": earlier}.items():
        if before := published(findings):
            changed = sum(after.get(pair, value) != value for pair, value in before.items())
            row(name, f"{len(before.keys() - after.keys()) / len(before):.2%}", f"{changed / len(before):.2%}")


def report_listed(findings: Findings, articles: Mapping[str, int], file: Path) -> None:
    """The recall of a list's pairs of two common words. Whoever writes a rule must not look at the unseen half."""
    table(file.name, "Pairs", "Candidates", "Published")
    kinds = defaultdict(set)
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        for one, other, kind in (line.rstrip("\n").split("\t") for line in lines):
            if one in articles and other in articles:
                is_plural = kind == "inflection" and is_irregular_plural(*sorted((one, other), key=len))
                name, pair = "irregular plural" if is_plural else kind, in_order(one, other)
                kinds[name].add(pair)
                if zlib.crc32(pair[0][:3].encode()) % 2:
                    kinds[f"{name}, unseen half"].add(pair)
    candidates, accepted = {pair for found in findings.values() for pair in found.pairs}, published(findings).keys()
    for kind, pairs in sorted(kinds.items()):
        row(kind, len(pairs), len(pairs & candidates) / len(pairs), len(pairs & accepted) / len(pairs))


def is_irregular_plural(shorter: str, longer: str) -> bool:
    """Given two forms of one word. The lists do not say which are nouns, so the endings must."""
    is_regular = longer in (shorter + "s", shorter + "es", shorter[:-1] + "ies") or longer.endswith(("ed", "ing"))
    return not is_regular and any(word.endswith(IRREGULAR_PLURALS) for word in (shorter, longer))


if __name__ == "__main__":
    app()

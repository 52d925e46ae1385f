"""The commands that repeat the papers' experiments."""

from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from glassvec.errors import GlassvecError
from glassvec.extras import require
from glassvec.query.names import DEFAULT_METRIC
from glassvec_services.cli.options import FLAG_ONLY, SERVERS, Count, Servers
from glassvec_services.cli.sources import Folder, found_files, with_model
from glassvec_services.cli.terminal import progress, say, write_lines
from glassvec_services.cli.terms import Basic, WordVectors

if TYPE_CHECKING:
    from collections.abc import Sequence

    from glassvec.evaluation.retrieval import Method
    from glassvec.evaluation.synonyms import Scores
    from glassvec.model.stored import StoredModel
    from glassvec.records.record import Record

evaluate = App(name="evaluate", help="Repeat the papers' experiments on labelled data.")
Corpus = Annotated[tuple[Path, ...], Parameter(consume_multiple=True, show_default=False)]
Draws = Annotated[Count, Parameter(help="How many bootstrap samples.")]
Plots = Annotated[Path | None, Parameter(help="A folder for a plot of the intervals.")]
Paragraphs = Annotated[Path | None, Parameter(help="A model from `glassvec train pvtopic`, to compare as well.")]


@evaluate.command
def terms(
    *files: Path,
    word_vectors: WordVectors = None,
    pvtopic: Paragraphs = None,
    basic: Basic = False,
    plots: Plots = None,
    draws: Draws = 2000,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Compare the term metrics with people's judgements, and print the tables as Markdown.

    Parameters
    ----------
    files
        Tables with the columns term1, term2 and score, or folders that hold some.
    """
    require("evaluate")
    from glassvec.evaluation import gold
    from glassvec.evaluation.terms import MIN_PAIRS, Agreement, metric_scores, report, trained_scores
    from glassvec.query.model import Model

    if not files:
        raise GlassvecError("Name the tables of judged terms, or their folder.")
    sets = [gold.read_judged(file, gold.TERMS) for file in gold.find(files, [gold.TERMS])[gold.TERMS]]
    pairs = list(dict.fromkeys(pair for judged in sets for pair in judged.pairs))
    _prepare(plots)
    trained = trained_scores(pairs, word_vectors, pvtopic)
    scores = with_model(model, servers, lambda stored: metric_scores(Model(stored), pairs, basic, progress)) | trained
    with progress("resample", 1):
        agreements = [Agreement.of(judged, scores, draws) for judged in sets]
    if not (usable := [agreement for agreement in agreements if agreement.is_large_enough]):
        known = " ".join(f"{agreement.judged.name}: {agreement.coverage}" for agreement in agreements)
        raise GlassvecError(f"Too few to compare: it takes {MIN_PAIRS} pairs. {known}")
    write_lines(line.encode() for line in report(agreements, draws))
    if plots:
        from glassvec.evaluation.plots import save_intervals

        panels = [(f"{a.judged.name}\nSpearman, {a.common.sum():,} pairs", a.estimates) for a in usable]
        save_intervals(plots / "terms.png", panels, DEFAULT_METRIC)


@evaluate.command
def articles(
    *files: Path,
    held_out: Path | None = None,
    corpus: Corpus = (),
    pvtopic: Paragraphs = None,
    minilm: bool = False,
    minilm_folder: Path | None = None,
    plots: Plots = None,
    draws: Draws = 2000,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Compare the article vectors and text metrics with baselines, and print the tables as Markdown.

    Parameters
    ----------
    files
        Tables of judged topics, author pairs or sentence pairs, and the articles that they name. Or their folders.
    held_out
        For MeSH agreement: JSON Lines of articles that the model has not seen, each with a list named mesh.
    corpus
        The files that the model was built from, to check that it has not seen those.
    minilm
        Compare all-MiniLM-L6-v2 as well, which is downloaded from Hugging Face.
    minilm_folder
        The same, from a copy of Xenova/all-MiniLM-L6-v2.
    """
    require("evaluate")
    from glassvec.evaluation import authors
    from glassvec.evaluation.articles import OURS, Result, read_heading_task, read_tasks, report
    from glassvec.evaluation.methods import model_methods
    from glassvec.query.model import Model

    tasks = [*read_tasks(files), *([read_heading_task(held_out)] if held_out else [])]
    if not tasks:
        raise GlassvecError("Name a table of judged topics, authors or sentences, or a folder of them, or --held-out.")
    _prepare(plots)
    trained = _trained_methods(pvtopic, minilm, minilm_folder)

    def run(stored: "StoredModel") -> tuple[str | None, list[Result], list[str]]:
        asked = Model(stored)
        doubt = _doubt(tasks[-1].articles, corpus, stored.model.articles) if held_out else None
        methods = model_methods(asked) | trained
        results = [Result.of(task, methods, draws, progress) for task in tasks]
        lines = list(report(results))
        for result in (result for result in results if result.task.measure == "AUC"):
            lines += authors.report(
                result.task.name, authors.text_metrics(asked, result, progress), result.task.truth, draws
            )
        return doubt, results, lines

    doubt, results, lines = with_model(model, servers, run)
    write_lines(line.encode() for line in lines)
    if doubt:
        say(doubt)
    if plots:
        from glassvec.evaluation.plots import save_intervals

        panels = [(f"{r.task.name}\n{r.task.measure}, {r.task.size}", r.estimates) for r in results]
        save_intervals(plots / "articles.png", panels, OURS)


def _prepare(plots: Path | None) -> None:
    """Fail before the work, not after it."""
    if plots:
        plots.mkdir(parents=True, exist_ok=True)


def _trained_methods(pvtopic: Path | None, minilm: bool, minilm_folder: Path | None) -> "dict[str, Method]":
    from glassvec.evaluation.methods import paragraph_method
    from glassvec.evaluation.retrieval import Embedded

    methods = {"pvtopic": paragraph_method(pvtopic)} if pvtopic else {}
    if minilm or minilm_folder:
        require("minilm")
        from glassvec.evaluation.minilm import MiniLM, download
        from glassvec_services.local.programs import cache_folder

        network = MiniLM(minilm_folder or download(), cache_folder() / "minilm")
        methods["MiniLM"] = lambda some: Embedded.alike(
            network.embed([f"{article.title} {article.abstract}".strip() for article in some], progress)
        )
    return methods


def _doubt(held_out: "Sequence[Record]", corpus: tuple[Path, ...], articles: int) -> str | None:
    """A model does not list its articles, so only its files can show that it has not seen these."""
    from glassvec.records.files import read_records
    from glassvec.records.record import NO_PMID

    flattered = "If it has, MeSH agreement flatters its vectors."
    if not corpus:
        return f"The model may have seen the --held-out articles. {flattered} Give --corpus to check."
    pmids = [record.pmid for file in found_files(corpus) for record in read_records(file, need_pmid=False)]
    if seen := len({article.pmid for article in held_out}.intersection(pmids)):
        raise GlassvecError(f"{seen:,} of the --held-out articles are in --corpus. Build a model without them.")
    if len(set(pmids) - {NO_PMID}) < articles:
        return f"The model has more articles than --corpus has PMIDs, so it may have seen --held-out. {flattered}"
    return None


@evaluate.command
def synonyms(
    labels: Annotated[Path | None, FLAG_ONLY] = None,  # GLASSVEC_LABELS is the service's.
    /,
    *,
    corpus: Corpus = (),
    word2vec: Path | None = None,
    fasttext: Path | None = None,
    glove: Path | None = None,
    plots: Path | None = None,
    draws: Count = 10_000,
) -> None:
    """Compare word vectors and our scorer on labelled pairs, and print the tables as Markdown.

    Parameters
    ----------
    labels
        A table of two terms and 1 or 0. By default, the test part of our model-labelled pairs.
    corpus
        Article files or folders, for our scorer.
    word2vec
        Its vectors, in word2vec's format.
    fasttext
        Its vectors, likewise.
    glove
        Its vectors, likewise.
    plots
        A folder for precision-recall and calibration plots.
    draws
        How many shuffles, and how many bootstrap samples.
    """
    require("evaluate")
    from glassvec.evaluation.synonym_plots import save_plots
    from glassvec.evaluation.synonyms import Comparison, labelled_sets, report
    from glassvec.synonyms.word_vectors import cosines

    files = {"word2vec": word2vec, "fastText": fasttext, "GloVe": glove}
    if not corpus and not any(files.values()):
        raise GlassvecError("Name a method: --word2vec, --fasttext, --glove, or --corpus for our scorer.")
    _prepare(plots)
    sets = labelled_sets(labels)
    pairs = [pair for some in sets.values() for pair in some]
    methods: dict[str, Scores] = {name: cosines(file, pairs) for name, file in files.items() if file}
    if corpus:
        methods["glassvec"] = _our_scores(found_files(corpus), pairs)
    comparisons = [Comparison.of(name, some, methods) for name, some in sets.items()]
    if not any(comparison.is_large_enough for comparison in comparisons):
        raise GlassvecError(" ".join(["Too few to compare.", *(f"{c.name}: {c.coverage}" for c in comparisons)]))
    for comparison in comparisons:
        write_lines(line.encode() for line in report(comparison, draws))
        if plots and comparison.is_large_enough:
            save_plots(comparison, plots)


def _our_scores(files: list[Path], pairs: list[tuple[str, str]]) -> "Scores":
    from glassvec.batch import Corpus
    from glassvec.model.settings import ModelSettings
    from glassvec.refresh.memory import thread_runner
    from glassvec.refresh.synonyms import score_pairs

    job = Corpus.read(files, progress, need_pmid=False).job(ModelSettings())
    scores = score_pairs(job, thread_runner(job, progress), pairs).tolist()
    return {pair: score for pair, score in zip(pairs, scores, strict=True) if not isnan(score)}


COMMANDS = (evaluate,)

"""The commands that repeat the papers' experiments."""

from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from glassvec.errors import GlassvecError
from glassvec.extras import require
from glassvec_services.cli.options import Count
from glassvec_services.cli.sources import found_files
from glassvec_services.cli.terminal import progress, write_lines

if TYPE_CHECKING:
    from glassvec.evaluation.synonyms import Scores

evaluate = App(name="evaluate", help="Repeat the papers' experiments on labelled data.")


@evaluate.command
def synonyms(
    labels: Path | None = None,
    /,
    *,
    corpus: Annotated[tuple[Path, ...], Parameter(consume_multiple=True, show_default=False)] = (),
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
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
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

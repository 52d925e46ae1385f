"""The commands that turn files into records, a model or vectors."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from glassvec.errors import GlassvecError
from glassvec.messages import VectorKind
from glassvec.progress import Advance, silent, size_of
from glassvec_services.cli.options import MODEL, SERVERS, ModelOptions, Servers, load_pvtopic
from glassvec_services.cli.sources import Folder, Input, found_files, with_model
from glassvec_services.cli.terminal import progress, say, write_lines

_FEW_ARTICLES = 2000


def read(*files: Input) -> None:
    """Print the records in files as JSON Lines, every version and deletion in file order."""
    from glassvec.records.codec import encode
    from glassvec.records.files import read_records

    found = found_files(files)
    has_abstract = set()

    def lines(file: Path, advance: Advance) -> Iterator[bytes]:
        for record in read_records(file, need_pmid=False, need_abstracts=False, progress=advance):
            if record.abstract or record.deleted:
                has_abstract.add(file)
            yield encode(record)

    with (silent if sys.stdout.isatty() else progress)("read", size_of(found)) as advance:
        for file in found:
            write_lines(lines(file, advance))
    for file in (file for file in found if file not in has_abstract):
        say(f"{file} holds no abstracts. Fed, its records would replace stored ones and withdraw their vectors.")


def build(*files: Input, out: Path, options: ModelOptions = MODEL) -> None:
    """Build a model folder from files, with no broker.

    Parameters
    ----------
    out
        The folder to write. A model that is there already is replaced.
    """
    from glassvec import batch
    from glassvec.model import folder

    found, settings = found_files(files), options.settings()
    folder.check_target(out)
    corpus = batch.Corpus.read(found, progress, need_pmid=False)
    job = corpus.job(settings)
    outcome = batch.build(job, progress)
    if not outcome.summary["terms"]:
        least = settings.thresholds(len(corpus))
        where = f"{least.titles} titles" if least.titles else f"{least.articles} articles"
        raise GlassvecError(f"No word occurs in {where} of these {len(corpus):,}, so there is no model. Add more.")
    folder.save(out, outcome.stored(job))
    say("{out}: {articles:,} articles, {terms:,} terms, {synonyms:,} synonym pairs.".format(out=out, **outcome.summary))
    if len(corpus) < _FEW_ARTICLES:
        say("So few articles give a model that lacks most of their words. `glassvec similar` compares them better.")


def embed(
    *files: Input,
    kind: VectorKind = "implicit",
    model: Folder = None,
    pvtopic: Path | None = None,
    servers: Servers = SERVERS,
) -> None:
    """Print the vector of each article in files as JSON Lines, as subscribers receive it.

    Parameters
    ----------
    kind
        The kind of vector.
    pvtopic
        For --kind pvtopic: a model from `glassvec train pvtopic`. No other model is then needed.
    """
    from glassvec.batch import Corpus

    found = found_files(files)
    loaded = load_pvtopic(pvtopic) if kind == "pvtopic" else with_model(model, servers, lambda stored: stored.model)
    corpus = Corpus.read(found, progress, need_pmid=False)
    reasons: Counter[str] = Counter()
    with closing(corpus.embedded(loaded, kind, silent if sys.stdout.isatty() else progress)) as segments:
        for results in segments:
            write_lines(result for result in results if isinstance(result, bytes))
            reasons.update(result for result in results if isinstance(result, str))
    without = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    say(f"{len(corpus) - reasons.total():,} {kind} vectors." + (f" Articles with none: {without}." if without else ""))


COMMANDS = read, build, embed

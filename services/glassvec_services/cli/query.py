"""The commands that work on files and on a model: a folder, or the running service's."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import orjson
from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec.messages import VectorKind
from glassvec.progress import Advance, silent, size_of
from glassvec_services.cli.options import MODEL, SERVERS, Count, ModelOptions, Servers
from glassvec_services.cli.terminal import progress, say, write_lines

if TYPE_CHECKING:
    from glassvec.model.model import TermModel
    from glassvec.segments import SegmentName
    from glassvec.store.connection import Store

T = TypeVar("T")
Folder = Annotated[Path | None, Parameter(help="A model folder. By default, the running service's model.")]
Input = Annotated[Path, Parameter(help="Files or folders. - is standard input.")]


def read(*files: Input) -> None:
    """Print the records in files as JSON Lines, every version and deletion in file order."""
    from glassvec.records.codec import encode
    from glassvec.records.files import read_records

    found = _found(files)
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
    from glassvec.refresh.synonyms import kept_dossier

    found, settings = _found(files), options.settings()
    folder.check_target(out)
    corpus = batch.Corpus.read(found, progress, need_pmid=False)
    job = corpus.job(settings)
    outcome = batch.build(job, progress)
    if not outcome.summary["terms"]:
        least = settings.thresholds(len(corpus))
        where = f"{least.titles} titles" if least.titles else f"{least.articles} articles"
        raise GlassvecError(f"No word occurs in {where} of these {len(corpus):,}, so there is no model. Add more.")
    folder.save(out, outcome.model, outcome.synonyms, outcome.summary, kept_dossier(job))
    say("{out}: {articles:,} articles, {terms:,} terms, {synonyms:,} synonym pairs.".format(out=out, **outcome.summary))


def embed(*files: Input, kind: VectorKind = "implicit", model: Folder = None, servers: Servers = SERVERS) -> None:
    """Print the vector of each article in files as JSON Lines, as subscribers receive it.

    Parameters
    ----------
    kind
        The kind of vector.
    """
    from glassvec import embedding
    from glassvec.batch import Corpus
    from glassvec.parallel import in_threads

    found, loaded = _found(files), _load_model(model, servers)
    corpus = Corpus.read(found, progress, need_pmid=False)

    def results_of(name: "SegmentName") -> list[bytes | str]:
        return [result for _, result in embedding.embed(loaded, *corpus.articles(name))]

    reasons: Counter[str] = Counter()
    with (silent if sys.stdout.isatty() else progress)("embed", len(corpus)) as advance:
        for results in in_threads(results_of, corpus.segments):
            write_lines(result for result in results if isinstance(result, bytes))
            reasons.update(result for result in results if isinstance(result, str))
            advance(len(results))
    without = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    say(f"{len(corpus) - reasons.total():,} {kind} vectors." + (f" Articles with none: {without}." if without else ""))


def related(
    *term: str,
    metric: Literal["cosine", "weighted", "shared", "direct"] = "cosine",
    top: Count = 20,
    json: bool = False,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """List the terms nearest to a word or phrase.

    Parameters
    ----------
    term
        The word or phrase.
    metric
        How nearness is measured.
    top
        How many to list.
    json
        As JSON Lines of {"term", "score", "percentile"}.
    """
    from glassvec.model import similarity

    if not term:
        raise GlassvecError("Name a word or phrase.")
    loaded = _load_model(model, servers)
    found = similarity.find_term(loaded, " ".join(term))
    neighbours = similarity.related(loaded, found, metric, top)
    if not neighbours:
        name, articles = loaded.vocabulary.terms[found], loaded.frequencies[found]
        say(f"{name!r} has no vector: outside longer phrases it is in {articles} articles.")
    elif json:
        write_lines(orjson.dumps(neighbour._asdict()) for neighbour in neighbours)
    else:
        width = max(len(neighbour.term) for neighbour in neighbours)
        write_lines(f"{neighbour.term:<{width}}  {neighbour.score:9.3f}".encode() for neighbour in neighbours)


def _found(files: tuple[Path, ...]) -> list[Path]:
    from glassvec.records.files import find_files

    if not files:
        raise GlassvecError("Name the files or folders to read, or - for standard input.")
    return find_files(files)


def _load_model(path: Path | None, servers: Servers) -> "TermModel":
    if path:
        from glassvec.model import folder

        return folder.load_model(path)
    from glassvec.store.models import load_model

    return from_service(servers, load_model)


def from_service(servers: Servers, load: "Callable[[Store, str], T]") -> T:
    from glassvec.store.connection import Store
    from glassvec.store.models import from_published

    with closing(Store(servers.running(otherwise="give --model DIR"))) as store:
        return from_published(store, load)


COMMANDS = read, build, embed, related

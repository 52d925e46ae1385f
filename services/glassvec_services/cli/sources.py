"""Where commands find their files, and their model: a folder, or the running service's."""

from collections.abc import Callable, Container
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import Servers
from glassvec_services.cli.terminal import progress

if TYPE_CHECKING:
    from glassvec.model.stored import StoredModel
    from glassvec.query.articles import Articles

T = TypeVar("T")
Folder = Annotated[Path | None, Parameter(help="A model folder. By default, the running service's model.")]
Input = Annotated[Path, Parameter(help="Files or folders. - is standard input.")]
ArticleFiles = Annotated[
    tuple[Path, ...], Parameter(help="Files or folders in which to find articles by PMID.", consume_multiple=True)
]


def found_files(files: tuple[Path, ...]) -> list[Path]:
    from glassvec.records.files import find_files

    if not files:
        raise GlassvecError("Name the files or folders to read, or - for standard input.")
    return find_files(files)


def with_model(path: Path | None, servers: Servers, use: "Callable[[StoredModel], T]") -> T:
    """`use` is called again if a refresh replaces the service's model meanwhile, so it must print nothing."""
    if path:
        from glassvec.model import folder

        return use(folder.load(path))
    from glassvec.store.connection import Store
    from glassvec.store.models import from_published

    with closing(Store(servers.running(otherwise="give --model DIR"))) as store:
        return from_published(store, use)


def open_articles(paths: tuple[Path, ...], only: Container[int] | None = None) -> "Articles":
    """The articles of the files, or `only` those with these PMIDs."""
    from glassvec.progress import size_of
    from glassvec.query.articles import NoArticles
    from glassvec.query.file_articles import FileArticles
    from glassvec.records.files import read_records

    if not paths:
        return NoArticles()
    files = found_files(paths)
    with progress("read", size_of(files)) as advance:
        return FileArticles((read_records(file, progress=advance) for file in files), only)

"""Where commands find their files, and their model: a folder, or the running service's."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import Servers

if TYPE_CHECKING:
    from glassvec.model.stored import StoredModel

T = TypeVar("T")
Folder = Annotated[Path | None, Parameter(help="A model folder. By default, the running service's model.")]
Input = Annotated[Path, Parameter(help="Files or folders. - is standard input.")]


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

"""An export's folder. It appears whole, and replaces nothing but an earlier export that is as it was written."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from glassvec.errors import GlassvecError

MANIFEST = "export.json"
_MARK = "glassvec_export"


def check(folder: Path, inputs: Iterable[Path] = ()) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise GlassvecError(f"{folder} is a file. Name a folder.")
    if (place := folder.resolve()).is_mount() or place == Path.cwd():
        raise GlassvecError(f"{place} cannot be replaced in one step. Name a new folder inside it.")
    for path in (path for path in inputs if path.resolve().is_relative_to(place)):
        raise GlassvecError(f"The export would replace {path}, which it reads. Choose another folder.")
    ours: dict[str, int | None] = {}
    with suppress(OSError, ValueError, TypeError, KeyError):
        manifest = orjson.loads(text := (folder / MANIFEST).read_bytes())
        ours = {**manifest["files"], MANIFEST: len(text)} if manifest[_MARK] else {}
    for name, size in _contents(folder):
        if name not in ours or ours[name] != size:
            raise GlassvecError(f"{folder} holds {name}, which is not as an export left it. Choose another folder.")


@contextmanager
def replacing(folder: Path, manifest: dict[str, Any]) -> Iterator[tuple[Path, Path]]:
    """Gives an empty folder to fill, and one for what is not kept. `manifest` is written at the end."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    new, old = staging / "new", staging / "old"
    try:
        new.mkdir()
        yield new, staging
        whole = {_MARK: 1, **manifest, "files": dict(sorted(_contents(new)))}
        (new / MANIFEST).write_bytes(orjson.dumps(whole, option=orjson.OPT_INDENT_2))
        check(folder)  # Much time may have passed.
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(staging)


def _contents(folder: Path) -> Iterator[tuple[str, int | None]]:
    """Every name below it, with a file's size."""
    for path in folder.rglob("*"):
        yield path.relative_to(folder).as_posix(), path.lstat().st_size if path.is_symlink() or path.is_file() else None

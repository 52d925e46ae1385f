"""A model as a folder: a manifest, NumPy arrays and an archive of packed parts. Nothing in it is executable."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import orjson

from glassvec.errors import GlassvecError
from glassvec.model.stored import StoredModel
from glassvec.versions import FORMAT, TOKENIZER, check_versions

if TYPE_CHECKING:
    from glassvec.model.model import TermModel

MANIFEST, _PARTS = "glassvec.json", "parts.zip"


def check_target(folder: Path) -> None:
    """Refuse to write where anything but an earlier model would be lost."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise GlassvecError(f"{folder} is a file. Give --out a folder.")
    with _intact(folder):
        ours = _files(_manifest(folder)) if (folder / MANIFEST).exists() else set()
    if others := sorted({path.name for path in folder.iterdir()} - ours):
        raise GlassvecError(f"{folder} holds {others[0]}, which is not part of a model. Choose another folder.")


def save(folder: Path, stored: StoredModel) -> None:
    """Write beside the folder and then swap, so that it never holds half a model."""
    check_target(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    try:
        (new := staging / "new").mkdir()
        arrays = stored.model.to_arrays()
        for name, array in arrays.items():
            np.save(new / f"{name}.npy", array, allow_pickle=False)
        with ZipFile(new / _PARTS, "w") as parts:
            for name in stored.part_names():
                parts.writestr(ZipInfo(name), stored.read(name))
        manifest = {"format": FORMAT, "tokenizer": TOKENIZER, "arrays": list(arrays), **stored.summary}
        (new / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
        if folder.exists():
            folder.rename(staging / "old")
        new.rename(folder)
    finally:
        shutil.rmtree(staging)


def load(folder: Path) -> StoredModel:
    """Every file is opened now, so a later build in the same place does not change what this model answers."""
    manifest = _manifest(folder)
    with _intact(folder):
        check_versions(f"The model in {folder}", manifest["format"], manifest["tokenizer"], "Build it again.")
        # Copy-on-write, because numba compiles a kernel a second time for read-only arrays.
        arrays = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c")) for name in manifest["arrays"]}
        parts = ZipFile(folder / _PARTS)
    if _manifest(folder) != manifest:  # It was replaced meanwhile.
        return load(folder)

    def term_model() -> "TermModel":
        from glassvec.model.model import TermModel  # Slow to import, and the synonyms do without.

        with _intact(folder):
            return TermModel.from_arrays(arrays)

    def read(name: str) -> bytes:
        with _intact(folder):
            return parts.read(name)

    summary = {name: value for name, value in manifest.items() if name not in ("format", "tokenizer", "arrays")}
    return StoredModel(summary, term_model, read)


@contextmanager
def _intact(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise GlassvecError(f"The model in {folder} is damaged ({error}). Build it again.") from None


def _files(manifest: dict[str, Any]) -> set[str]:
    return {MANIFEST, _PARTS, *(f"{name}.npy" for name in manifest["arrays"])}


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise GlassvecError(f"{folder} is not a model folder. `glassvec build FILE... --out DIR` makes one.")
    with _intact(folder):
        manifest: dict[str, Any] = orjson.loads((folder / MANIFEST).read_bytes())
    return manifest

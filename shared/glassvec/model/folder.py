"""A model as a folder: NumPy arrays, a table of synonyms and a manifest. Nothing in it is executable."""

import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson

from glassvec.arrays import Arrays
from glassvec.errors import GlassvecError
from glassvec.model.model import TermModel
from glassvec.synonyms.pairs import Pair
from glassvec.versions import FORMAT, TOKENIZER, check_versions

_MANIFEST, _SYNONYMS, _DOSSIER = "glassvec.json", "synonyms.json", "synonym-evidence.npz"


def check_target(folder: Path) -> None:
    """Refuse to write where anything but an earlier model would be lost."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise GlassvecError(f"{folder} is a file. Give --out a folder.")
    ours = _files(_manifest(folder)) if (folder / _MANIFEST).exists() else set()
    if others := sorted({path.name for path in folder.iterdir()} - ours):
        raise GlassvecError(f"{folder} holds {others[0]}, which is not part of a model. Choose another folder.")


def save(
    folder: Path, model: TermModel, synonyms: list[Pair], summary: dict[str, Any], dossier: Arrays | None = None
) -> None:
    """Write beside the folder and then swap, so that it never holds half a model."""
    check_target(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    try:
        (new := staging / "new").mkdir()
        arrays = model.to_arrays()
        for name, array in arrays.items():
            np.save(new / f"{name}.npy", array, allow_pickle=False)
        (new / _SYNONYMS).write_bytes(orjson.dumps(synonyms, default=list))
        if dossier is not None:
            np.savez_compressed(new / _DOSSIER, allow_pickle=False, **dossier)
        manifest = {"format": FORMAT, "tokenizer": TOKENIZER, "arrays": list(arrays), **summary}
        (new / _MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
        if folder.exists():
            folder.rename(staging / "old")
        new.rename(folder)
    finally:
        shutil.rmtree(staging)


def load_model(folder: Path) -> TermModel:
    names = _manifest(folder)["arrays"]
    try:
        # Copy-on-write, because numba compiles a kernel a second time for read-only arrays.
        return TermModel.from_arrays({n: np.asarray(np.load(folder / f"{n}.npy", mmap_mode="c")) for n in names})
    except (OSError, ValueError, EOFError) as error:
        raise GlassvecError(f"The model in {folder} is damaged ({error}). Build it again.") from None


def load_synonyms(folder: Path) -> list[Pair]:
    _manifest(folder)
    return [Pair(*pair) for pair in _json(folder / _SYNONYMS)]


def load_dossier(folder: Path) -> Arrays:
    """The evidence for the synonyms, as `glassvec.synonyms.dossier.look_up` takes it."""
    _manifest(folder)
    try:
        with np.load(folder / _DOSSIER) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, BadZipFile, zlib.error) as error:
        raise GlassvecError(f"The synonyms' evidence in {folder} cannot be read ({error}). Build it again.") from None


def _files(manifest: dict[str, Any]) -> set[str]:
    return {_MANIFEST, _SYNONYMS, _DOSSIER, *(f"{name}.npy" for name in manifest["arrays"])}


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / _MANIFEST).is_file():
        raise GlassvecError(f"{folder} is not a model folder. `glassvec build FILE... --out DIR` makes one.")
    manifest: dict[str, Any] = _json(folder / _MANIFEST)
    check_versions(f"The model in {folder}", manifest["format"], manifest["tokenizer"], "Build it again.")
    return manifest


def _json(file: Path) -> Any:
    try:
        return orjson.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise GlassvecError(f"{file} is damaged ({error}). Build the model again.") from None

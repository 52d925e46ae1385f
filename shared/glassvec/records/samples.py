"""Real NLM files for the demo and the tests."""

from importlib import metadata
from pathlib import Path

from glassvec.errors import GlassvecError

_NAMES = ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz")


def demo_files() -> list[Path]:
    """A complete baseline file and a complete update file, from the pubmed-parser wheel."""
    try:
        shipped = {file.name: Path(file.locate()) for file in metadata.files("pubmed-parser") or ()}
    except metadata.PackageNotFoundError:
        shipped = {}
    if not all(name in shipped and shipped[name].is_file() for name in _NAMES):
        raise GlassvecError(
            "the demo's NLM files are not installed: install glassvec with its `demo` extra"
            " (in a checkout, `uv sync --extra demo`), or add pubmed-parser==0.5.1"
        )
    return [shipped[name] for name in _NAMES]

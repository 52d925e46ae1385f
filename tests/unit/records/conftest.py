from collections.abc import Callable
from pathlib import Path

import pytest

from glassvec.records.files import read_records
from glassvec.records.record import Record


@pytest.fixture(scope="session")
def read(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., list[Record]]:
    """Reads some content from a file whose name says nothing about its format."""
    path: Path = tmp_path_factory.mktemp("records") / "input"

    def read(content: str | bytes, **options: bool) -> list[Record]:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path, **options))

    return read

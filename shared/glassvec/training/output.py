"""Writing word vectors in word2vec's format."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from glassvec.arrays import Array
from glassvec.errors import GlassvecError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. Enter before training, to fail early."""
    if path.exists() and not path.is_file():
        raise GlassvecError(f"{path} is not a plain file. Give --out the name of one.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_vectors(file: BinaryIO, words: Collection[str], vectors: Array, *, binary: bool) -> None:
    file.write(b"%d %d\n" % vectors.shape)
    for word, vector in zip(words, vectors.astype("<f4"), strict=True):
        values = vector.tobytes() if binary else " ".join(map(str, vector)).encode()
        file.write(b"%b %b\n" % (word.encode(), values))

"""How long work tells its caller where it stands."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

Advance = Callable[[int], None]
Progress = Callable[[str, int], AbstractContextManager[Advance]]
"""Called with a description and a total. The context gives a function that takes what was done since."""


def silent(description: str, total: int) -> AbstractContextManager[Advance]:
    return nullcontext(lambda _: None)


def size_of(files: Iterable[Path]) -> int:
    """The total for reading files. A pipe adds nothing, as its size is not known."""
    return sum(file.stat().st_size for file in files if file.is_file())

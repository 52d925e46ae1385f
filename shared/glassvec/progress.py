"""How long work tells its caller where it stands."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], None]
Progress = Callable[[str, int], AbstractContextManager[Advance]]
"""Called with a description and a total. The context gives a function that takes what was done since."""


def silent(description: str, total: int) -> AbstractContextManager[Advance]:
    return nullcontext(lambda _: None)

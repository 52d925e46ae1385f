"""Finding the columns of a user's small table by their names."""

import re
from collections.abc import Iterable, Sequence


def _plain(cell: str) -> str:
    """Without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def find_columns(header: Iterable[str], wanted: Iterable[Sequence[str]]) -> list[int]:
    """The place of each wanted column, or -1. Each is given by its names, in order of preference."""
    names = list(map(_plain, header))
    return [next((names.index(name) for name in map(_plain, known) if name in names), -1) for known in wanted]

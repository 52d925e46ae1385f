"""A synonym pair."""

from typing import NamedTuple


class Pair(NamedTuple):
    term1: str
    term2: str
    """After `term1` in code point order."""
    probability: float
    """Rounded as it is published."""
    kind: str

"""Where tokens stand in the text as it was written, before labels were dropped and characters normalized."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from glassvec.text.tokens import split

Span = tuple[int, int]
"""Start and end, in code points."""

_MOST_DROPPED = 80
"""Tokens of section labels and notes in a row."""


def places_of(tokens: Sequence[str], text: str) -> list[Span | None]:
    """The span of each of the text's tokens, or None in the rare case that it cannot be told.

    The tokens are matched from the end, so that in `Patients: Patients were` it is the label that is left over.
    """
    written = list(written_tokens(text))
    spans: list[Span | None] = []
    end = len(written)
    for token in map(str.lower, reversed(tokens)):
        nearby = range(end - 1, max(end - _MOST_DROPPED, 0) - 1, -1)
        found = next((at for at in nearby if written[at][0] == token), None)
        spans.append(None if found is None else written[found][1])
        end = end if found is None else found
    return spans[::-1]


def written_tokens(text: str) -> Iterator[tuple[str, Span]]:
    """Every token in lower case with its span, those of section labels too."""
    for chunk in re.finditer(r"\S+", text):
        plain, starts, ends = _normalized(chunk[0])
        at = 0
        for token in split(chunk[0]):
            first = plain.find(token, at, at + len(token) + _MOST_DROPPED)
            if first < 0:
                yield token.lower(), chunk.span()
            else:
                at = first + len(token)
                yield token.lower(), (chunk.start() + starts[first], chunk.start() + ends[at - 1])


def _normalized(chunk: str) -> tuple[str, Sequence[int], Sequence[int]]:
    """The chunk as tokens spell it, and for each of those characters the span that it came from."""
    if chunk.isascii():
        return chunk, range(len(chunk)), range(1, len(chunk) + 1)
    edges = [at for at, character in enumerate(chunk) if not at or not unicodedata.combining(character)]
    pieces = [("".join(split(chunk[start:end])), start, end) for start, end in pairwise([*edges, len(chunk)])]
    starts = [start for piece, start, _ in pieces for _ in piece]
    ends = [end for piece, _, end in pieces for _ in piece]
    return "".join(piece for piece, _, _ in pieces), starts, ends

"""The rules that cut text into tokens. Stored articles hold their result, so they are part of the format.

A token keeps its case, and each punctuation mark is a token too: what counts as a word is decided later
(`words.py`), and any vocabulary can be applied to stored tokens.
"""

import re
import string
import unicodedata

_PIECE = r"[^\W_]+(?:(?:(?<=[0-9])[.,](?=[0-9])|')[^\W_]+)*"
_COMPOUND_OR_MARK = re.compile(rf"({_PIECE}(?:-{_PIECE})*)|(\S)")
_PLAIN = {
    **dict.fromkeys(map(ord, "‐‑‒–−"), "-"),
    **dict.fromkeys(map(ord, "’ʼ′"), "'"),
    **dict.fromkeys(map(ord, "™®©"), " "),
    **dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff")),
}

_LABEL_END = re.compile(r":(?<=[A-Z]{3}:)")
_LABEL_CHARACTERS = string.ascii_uppercase + " ,/&-"
_LABEL_WORD = re.compile(
    r"\b(?:ABSTRACT|AIM|ANALYSIS|BACKGROUND|CASE|CONCLUSION|CONTEXT|CRITERIA|DATA|DESIGN|DISCUSSION|EVIDENCE"
    r"|EXPOSURE|FINDING|FUNDING|GOAL|HYPOTHESIS|IMPLICATION|IMPORTANCE|INTERPRETATION|INTERVENTION"
    r"|INTRODUCTION|LIMITATION|MATERIAL|MEASURE|MEASUREMENT|METHOD|METHODOLOGY|OBJECTIVE|OBSERVATION|OUTCOME"
    r"|PARTICIPANT|PATIENT|POPULATION|PROCEDURE|PURPOSE|RATIONALE|REGISTRATION|RELEVANCE|RESULT|REVIEW|SETTING"
    r"|SIGNIFICANCE|STATEMENT|STUDY|SUBJECT|SUMMARY|UNLABELLED)S?\b"
)
_SHOUTED_WORDS = 4


def prepared(text: str) -> str:
    """Text without the capitals that mean nothing: section labels go, and text in all capitals is lowered."""
    if text.isupper() and len(text.split()) >= _SHOUTED_WORDS:
        return text.lower()
    *sections, last = _LABEL_END.split(text)
    return "".join([*map(_without_label, sections), last])


def _without_label(section: str) -> str:
    before = section.rstrip(_LABEL_CHARACTERS)
    is_label = not before[-1:].isalnum() and _LABEL_WORD.search(section, len(before))
    return before + " " if is_label else section + ":"


def split(text: str) -> list[str]:
    """The tokens of prepared text."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN)).translate(_PLAIN)
    tokens = []
    for compound, mark in _COMPOUND_OR_MARK.findall(text):
        tokens += [mark] if mark else _split_compound(compound)
    return tokens


def _split_compound(compound: str) -> list[str]:
    """Split at hyphens. A number stays with the name before it (il-2), or else the one after it (5-ht)."""
    groups: list[list[str]] = []
    for piece in compound.split("-"):
        if piece.endswith(("'s", "'S")):
            piece = piece[:-2]
        if groups and (piece[0].isdigit() or _takes_the_next_piece(groups, piece)):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return ["-".join(group) for group in groups]


def _takes_the_next_piece(groups: list[list[str]], piece: str) -> bool:
    first = groups[0]
    if len(groups) > 1 or not first[0][0].isdigit():
        return False
    return piece == "old" or (first[-1][-1].isdigit() and not any(map(str.isalpha, first[-1])))

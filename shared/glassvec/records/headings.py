"""The headings of a structured abstract, which XML keeps apart and exports write into the text."""

import re

from glassvec.records.citation import single_spaced

_CAPITALS = re.compile(r"(?:^|(?<=[^A-Z,;:&/ ] ))([A-Z][A-Z ,&/'-]{2,80}(?:\(S\))?): ")
_USUAL = re.compile(
    r"\b(?:ABSTRACT|AIM|BACKGROUND|CASE|CONCLUSION|CONTEXT|DESIGN|DISCUSSION|FINDING|HYPOTHESIS|IMPORTANCE"
    r"|INFORMATION|INTRODUCTION|MESSAGE|METHOD|OBJECTIVE|PURPOSE|RATIONALE|RESULT|SUMMARY|UNLABELL?ED)S?\b"
)
_LONGEST_ABBREVIATION = 5


def without_headings(abstract: str) -> str:
    """Drops `METHODS:` and the like. Rarer headings go only from an abstract that has a usual one."""
    abstract = single_spaced(abstract)
    if ": " in abstract and any(map(_USUAL.search, _CAPITALS.findall(abstract))):
        return _CAPITALS.sub(_unless_heading, abstract)
    return abstract


def _unless_heading(capitals: re.Match[str]) -> str:
    return "" if len(capitals[1]) > _LONGEST_ABBREVIATION or _USUAL.search(capitals[1]) else capitals[0]

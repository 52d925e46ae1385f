"""Section labels, as in `METHODS:` and `Materials and methods:`. They say nothing of the topic."""

import re
from functools import lru_cache

_NOUNS = """
    abstract aim analysis background case conclusion context criteria data design discussion dissemination
    evidence exposure finding funding goal highlight hypothesis implication importance interpretation
    intervention introduction lesson limitation material measure measurement method methodology objective
    observation outcome participant patient point population procedure purpose rationale registration
    relevance result review setting significance statement study subject summary unassigned unlabelled
"""
LABEL_WORDS = frozenset(noun + ending for noun in _NOUNS.split() for ending in ("", "s"))
_OTHER_WORDS = frozenset({"and", "clinical", "key", "level", "main", "of", "presentation", "s", "the", "trial"})
_SHAPE = re.compile(r" *[A-Z][A-Za-z ,/&()-]+")
_LONGEST = 80
_TRUNCATED = re.compile(r"\(ABSTRACT TRUNCATED(?: AT \d+ WORDS)?\)")
_TRANSLATED = "(author's transl)"


def without_labels(text: str) -> str:
    """The text less its labels, and less NLM's notes on shortened abstracts and translated titles."""
    text = text.replace(_TRANSLATED, "")
    if "(ABSTRACT" in text:
        text = _TRUNCATED.sub("", text)
    if ":" not in text:
        return text
    *sections, last = text.split(":")
    return "".join([*map(_before_colon, sections), last])


def _before_colon(section: str) -> str:
    start = max(section.rfind("."), section.rfind("?")) + 1
    if len(section) - start <= _LONGEST and _is_label(section[start:]):
        return section[:start] + " "
    return section + ":"


@lru_cache(4096)
def _is_label(opening: str) -> bool:
    """In capitals one label word is enough. Otherwise there must be little else: `Case of gout:` is text."""
    if not _SHAPE.fullmatch(opening):
        return False
    words = set(re.findall("[a-z]+", opening.lower()))
    return bool(words & LABEL_WORDS) and (opening.isupper() or words - LABEL_WORDS <= _OTHER_WORDS)

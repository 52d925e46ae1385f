"""What a token means: a word, a part of a name, or a gap that no phrase spans."""

import re
import string
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from glassvec.text.plurals import singular

WORD = 1
CAPITALS = 2
"""Set beside WORD when the word is written in capitals."""
PART = 4
"""A small number or a single letter: no word alone, but the 2 of `type 2` and the d of `vitamin d`."""
PUNCTUATION = 8

_NUMBERS = [*map(str, range(100)), "ii", "iii", "iv", "vi", "vii", "viii", "ix", "xi", "xii", "xiii"]
PARTS = (*_NUMBERS, *string.ascii_lowercase, *"αβγδεζηθικλμνξοπρστυφχψω")
PART_INDEX = {part: index for index, part in enumerate(PARTS)}
NEVER_FIRST = frozenset([*_NUMBERS, "a", "i"])
"""Parts that start no phrase: `2 cases` and `A review` name nothing."""

_LONGEST_WORD = 60
_QUANTITY = re.compile(
    r"[\d.,'-]+(?:st|nd|rd|th|s|(?:year|yr|month|mo|week|wk|day|hour|hr|minute|min|second|sec|fold|time|item"
    r"|point|step|stage|way|dose|mile|meter|metre|inch|degree|gauge|mer)s?|h|[kmμunp]?g|[dmμu]l|[kcmμun]m|mmhg"
    r"|[kmg]?hz|k?da|[km]b|bp|gy|(?<=-)[dml])?(?:-old)?"
)
_NEVER_ABBREVIATIONS = frozenset({"and", "are", "by", "for", "from", "in", "not", "of", "the", "to", "with"})
_LONGEST_ABBREVIATION = 4


class Meaning(NamedTuple):
    flags: int
    word: str = ""
    """The term that the token counts as, or the part."""
    spelling: str = ""
    """The word in lower case with its plural kept. Synonyms are pairs of these."""


_GAP = Meaning(0)


def meaning(token: str, stopwords: frozenset[str]) -> Meaning:
    if not token[0].isalnum():
        return Meaning(PUNCTUATION)
    lower = token.lower()
    if lower in PART_INDEX:
        return _GAP if token in ("a", "i") else Meaning(PART, lower)
    if not 1 < len(lower) <= _LONGEST_WORD or (token[0].isdigit() and _QUANTITY.fullmatch(lower)):
        return _GAP
    capitals = token[:-1] if len(token) > 2 and token[-1] == "s" else token
    if not capitals.isupper():
        return _GAP if lower in stopwords else Meaning(WORD, singular(lower), lower)
    # Capitals are never folded (AIDS), and short ones escape the stop list (NO, ALL, WHO).
    word = capitals.lower()
    if word not in stopwords:
        return Meaning(WORD | CAPITALS, word, lower)
    if word in _NEVER_ABBREVIATIONS or len(word) > _LONGEST_ABBREVIATION:
        return _GAP
    return Meaning(WORD | CAPITALS, capitals, capitals)


@cache
def default_stopwords() -> frozenset[str]:
    return frozenset(files("glassvec.text").joinpath("stopwords.txt").read_text("utf-8").split())

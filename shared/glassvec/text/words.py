"""What a token means: a word, a part of a name, or a gap that no phrase spans."""

import re
import string
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from glassvec.text.labels import LABEL_WORDS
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

LONGEST_WORD = 60
_QUANTITY = re.compile(
    r"\d[\d.,-]*|"  # The commonest case of what follows, for speed.
    r"\d(?:[\d.,'-]|(?<=-)to-|x(?=\d))*"
    r"(?:st|nd|rd|th|s|(?:year|yr|month|mo|week|wk|day|hour|hr|minute|min|second|sec|fold|time|item|point"
    r"|step|stage|way|dose|mile|meter|metre|inch|degree|gauge|mer)s?|h|x|[kmμunp]?g|[dmμu]l|[kcmμun]m|mmhg"
    r"|[kmg]?hz|k?da|[km]b|bp|gy|(?<=-)[dml])?(?:-old)?"
    r"|(?:[kmμ]?g|[dm]?l|[cm]?m|s|sec|min|hr?|d|day|yr|year|mol)-[123]"  # As in mg kg-1.
)
_ELEMENTS = frozenset({"Al", "Mg"})
"""In lower case these are stop words, but no sentence starts with one of those."""
_NEVER_ABBREVIATIONS = frozenset(
    {
        "and",
        "are",
        "both",
        "by",
        "for",
        "from",
        "in",
        "not",
        "of",
        "that",
        "the",
        "this",
        "to",
        "what",
        "with",
    }
)
_LONGEST_ABBREVIATION = 4


class Meaning(NamedTuple):
    flags: int
    word: str = ""
    """The term that the token counts as, or the part."""
    spelling: str = ""
    """The word with its plural kept, in lower case unless its capitals matter. Synonyms are pairs of these."""


_GAP = Meaning(0)


def meaning(token: str, stopwords: frozenset[str]) -> Meaning:
    if not token[0].isalnum():
        return Meaning(PUNCTUATION)
    lower = token.lower()
    if lower in PART_INDEX:
        return _GAP if token in ("a", "i") else Meaning(PART, lower)
    if len(lower) > LONGEST_WORD:
        return _GAP
    if token in _ELEMENTS:
        return Meaning(WORD, token, token)
    if len(token) > 2 and token[-1] == "s" and token[:-1].isupper():
        return _in_capitals(token[:-1], lower, stopwords)
    word = singular(lower)
    if token.isupper() or (token[-1] == "S" and word != lower):  # The S of eNOS is no plural.
        return _in_capitals(token.upper(), lower, stopwords)
    if _is_no_word(lower, stopwords) or (word != lower and _is_no_word(word, stopwords)):
        return _GAP
    return Meaning(WORD, word, lower)


def _in_capitals(capitals: str, spelling: str, stopwords: frozenset[str]) -> Meaning:
    """The term keeps its capitals if it would be dropped or folded without them: NO, ALL, 3H, AIDS."""
    word = capitals.lower()
    is_long = len(word) > _LONGEST_ABBREVIATION
    if is_long and word in LABEL_WORDS:
        return _GAP
    if _is_no_word(word, stopwords):
        if is_long or len(word) < 2 or word in _NEVER_ABBREVIATIONS or word in PART_INDEX:
            return _GAP
    elif singular(word) == word:
        return Meaning(WORD | CAPITALS, word, spelling)
    return Meaning(WORD | CAPITALS, capitals, capitals)


def _is_no_word(word: str, stopwords: frozenset[str]) -> bool:
    if word in stopwords or word in PART_INDEX or len(word) < 2:
        return True
    return not word.isalpha() and _QUANTITY.fullmatch(word) is not None


@cache
def default_stopwords() -> frozenset[str]:
    return frozenset(files("glassvec.text").joinpath("stopwords.txt").read_text("utf-8").split())

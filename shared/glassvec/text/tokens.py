"""The rules that cut text into tokens. Stored articles hold their result, so they are part of the format.

A token keeps its case, and each punctuation mark is a token too: what counts as a word is decided later
(`words.py`), and any vocabulary can be applied to stored tokens.
"""

import re
import unicodedata

from glassvec.text.labels import without_labels

_PIECE = r"[^\W_]+(?:(?:(?<=[0-9])[.,](?=[0-9])|')[^\W_]+)*"
_COMPOUND_OR_MARK = re.compile(rf"({_PIECE}(?:-{_PIECE})*)|([^\s\x00-\x1f\x7f])")
_POSSESSIVE = re.compile(r"'[sS]\b")
# The runs are bounded because normalizing a long run of accents takes quadratic time.
_NOT_ASCII = re.compile(r"[A-Za-z]?[^\x00-\x7f]{1,64}")
_PLAIN = {
    **dict.fromkeys(map(ord, "‐‑‒–−"), "-"),
    **dict.fromkeys(map(ord, "’ʼ′´"), "'"),
    **dict.fromkeys([*map(ord, "™®©"), *range(0xD800, 0xE000)], " "),
    **dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff")),
    ord("İ"): "I",  # The one letter whose lower case is not all letters.
}

_PREFIXES = frozenset({"anti", "mid", "non", "of", "post", "pre", "under"})
"""No names: a number after one belongs to what follows, as in `anti-5-HT`."""
_CLASSES = frozenset({"class", "grade", "group", "phase", "stage", "type"})
"""A number after one stands alone, so that `type-2` is `type 2`."""

_SHOUTED_WORDS = 4
_LONGEST_TERM = 200
_LETTER = re.compile(r"(?<= )[ai](?= |$)")
_NAMED_LETTER = re.compile(rf"\b((?:hepatitis|influenza|vitamin|{'|'.join(sorted(_CLASSES))}) )([ai])\b")


def prepared(text: str) -> str:
    """Text without section labels, and with capitals only where they mean something.

    `a` and `i` are parts of a name only as capitals. They are raised in a term typed alone, and after words
    like `vitamin` in text that has one case throughout.
    """
    if len(text) <= _LONGEST_TERM and len(text.split(None, _SHOUTED_WORDS)) < _SHOUTED_WORDS:
        return _LETTER.sub(lambda letter: letter[0].upper(), without_labels(text))
    text = without_labels(text)
    if text.isupper() or text.islower():
        return _NAMED_LETTER.sub(lambda name: name[1] + name[2].upper(), text.lower())
    return text


def split(text: str) -> list[str]:
    """The tokens of prepared text."""
    if not text.isascii():
        text = _NOT_ASCII.sub(_normalized, text)
    tokens: list[str] = []
    for compound, mark in _COMPOUND_OR_MARK.findall(text):
        tokens += [mark] if mark else _split_compound(compound)
    return tokens


def _normalized(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", run[0].translate(_PLAIN)).translate(_PLAIN)


def _split_compound(compound: str) -> list[str]:
    """Split at hyphens. A number stays with the name before it (il-2), or else the one after it (5-ht)."""
    if compound.replace("-", "").isalpha() or compound.isalnum():
        return compound.split("-")
    groups: list[list[str]] = []
    for piece in compound.split("-"):
        if "'" in piece:
            piece = _POSSESSIVE.sub("", piece)
        if groups and _continues(groups, piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return ["-".join(group) for group in groups]


def _continues(groups: list[list[str]], piece: str) -> bool:
    group = groups[-1]
    if piece[0].isdigit():
        name = group[-1].lower()
        return len(group) > 1 or not (name in _PREFIXES or name in _CLASSES)
    if not group[0][0].isdigit() or (len(groups) > 1 and groups[-2][-1].lower() in _CLASSES):
        return False
    return piece.lower() == "old" or not any(map(str.isalpha, group[-1]))

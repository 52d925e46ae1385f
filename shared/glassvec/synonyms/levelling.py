"""Levelling the differences between spellings of a word, so that `tumour` and `tumor` come out the same."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "ß": "ss"})
_USUAL = {
    r"['\u0300-\u036f]|-(?<!\d-)|-(?!\d)": "",  # sjögren, il-2; but not c1-2
    r"[ao](?:(?<=[a-z].)(?=e[a-z]{2}|ea)|(?<=^.)(?=e[a-z]{3}))": "",  # haemorrhage, oedema, diarrhoea
    r"u(?:(?<=[a-z]{2}ou)(?=r)|(?<=mou)(?=l[dt]))": "",  # tumour, mould
    r"z(?<=[a-z]{2}[iy]z)(?=[aei])": "s",  # randomized, analyze
    r"r(?<=[btvg]r)(?:e(?=s?$|op|gl)|(?<!gr)(?=ed$|ing$))": "er",  # centre, fibreoptic, centred
    r"ogue(?=s?$)": "og",  # analogue
    r"amme(?=s?$)": "am",  # programme
    r"c(?:(?<=[a-z]{2}enc)|(?<=actic))(?=e[sd]?$|ing$)": "s",  # defence, practice
    r"e(?:(?<=[a-z][gklsvz]e)(?=abl|ment)|(?<=age|ute)(?=ing)|(?<=gene)(?=i[ct]))": "",  # sizeable, ageing, allogeneic
    r"ible(?<=[a-z]{7})$": "able",  # collapsible
    # A consonant that is doubled after a second vowel: signalling, focussed, enrolment.
    r"([lprst])\1(?=ed$|ing$|[eo]rs?$|ous$|able$|ment|(?<=ll)s?$)"
    r"(?:(?<=[aeiou]{2}..)|(?<=[aeiou].[aeiou]..)|(?<=[aeiou]..[aeiou]..)|(?<=[aeiou]...[aeiou]..))": r"\1",
    r"trophin": "tropin",
    r"k(?:(?<=leuk)|(?<=disk)|(?<=sk)(?=ept))": "c",
    r"ph(?!\d)": "f",  # sulphate
    r"or(?<=[cpr]tor|ayor|isor)(?=s?$)": "er",  # adaptor
    r"xion": "ction",  # inflexion
    r"gray": "grey",
    r"artefact": "artifact",
    r"uscop": "oscop",
    r"sarian": "sarean",
    r"i(?:(?<=speciali)(?=t)|(?<=alumini)(?=um))": "",
    r"y(?=[a-z]{3})": "i",  # syphon
}
_DOUBTFUL = {
    r"-": "",
    r"e(?<=[a-z]e)(?=abl|ing|ment)|e(?<=fore)(?=go)": "",  # eyeing, forego
    r"e(?<=[a-z]{3}[io][ndl]e)(?=s?$)": "",  # thiamine, neurone
    r"e(?<=[a-z]{3}e)(?=[ao][lnu]s?$)": "i",  # protean
    r"a(?<=[a-z]{4}a)(?=n(?:t|ts|ce|cy)$)": "e",  # dependant
    r"or(?<=[a-z]{3}or)(?=s?$)": "er",  # donor
    r"i(?<=[a-z]{4}i)(?=[a-z]{4})": "o",  # chemiluminescence
    r"^e(?=[nm][bcfpqst][a-z]{3})": "i",  # enquiry
    r"k(?=[aou]|s?$)(?<=[a-z]{2}k)(?<![cr]k)|ck(?<=[a-z]{3}ick)(?=s?$)": "c",  # mollusk, mimick
    r"([a-z])\1": r"\1",
}


def levelled(words: Iterable[str]) -> list[str]:
    """Without accents, hyphens and the usual differences of British spelling, which seldom part two words."""
    plain = (word if word.isascii() else unicodedata.normalize("NFD", word).translate(_GREEK) for word in words)
    return _apply(_USUAL, plain)


def levelled_further(words: Iterable[str]) -> list[str]:
    """Levelled words, without the differences that often do part two words, as in `liter` and `litter`."""
    return _apply(_DOUBTFUL, words)


def _apply(rules: Mapping[str, str], words: Iterable[str]) -> list[str]:
    lines = "\n".join([*words, ""])
    for pattern, replacement in rules.items():
        lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
    return lines.split("\n")[:-1]

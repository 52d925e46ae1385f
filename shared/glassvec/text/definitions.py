"""Finding where authors define an abbreviation, as in `nitric oxide (NO)`.

The test is Schwartz and Hearst's (2003): the abbreviation's characters occur in order in the few words before
the bracket, and its first one starts a word.
"""

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.text.lexicon import Meanings
from glassvec.text.strings import Strings
from glassvec.text.texts import Texts
from glassvec.text.words import CAPITALS, PUNCTUATION

_OPENING, _CLOSING, _HYPHEN = tuple(b"(["), tuple(b")];,"), ord("-")
_LONGEST = 10


def find_definitions(texts: Texts, meanings: Meanings) -> Array:
    """Rows of two token positions: where a long form starts, and its abbreviation (after the bracket)."""
    lines = texts.distinct.lines()
    forms = Strings.from_lines(lines)
    is_plural = (meanings.flags & CAPITALS > 0) & (lines[forms.ends - 1] == ord("s"))
    letters = np.frombuffer(bytearray(lines).lower(), np.uint8)
    starts, ends = forms.starts.astype(np.int64), forms.ends.astype(np.int64) - is_plural
    return _find(texts.tokens, texts.spans, meanings.flags, letters, starts, ends)


@kernel
def _find(tokens: Array, spans: Array, flags: Array, letters: Array, starts: Array, ends: Array) -> Array:
    found = np.empty((len(tokens) // 2, 2), np.int64)
    total = 0
    for text in range(len(spans) - 1):
        for at in range(spans[text] + 2, spans[text + 1] - 1):
            form = tokens[at]
            if not flags[form] & CAPITALS or letters[starts[tokens[at - 1]]] not in _OPENING:
                continue
            first, wanted = starts[form], ends[form] - 1
            size = wanted + 1 - first
            if size > _LONGEST or letters[starts[tokens[at + 1]]] not in _CLOSING:
                continue
            word = at - 2
            earliest = max(spans[text], at - 1 - min(size + 5, 2 * size))
            while word >= earliest and wanted >= first and tokens[word] != form:
                start, end = starts[tokens[word]], ends[tokens[word]]
                if flags[tokens[word]] & PUNCTUATION and letters[start] == ord("."):
                    break
                for place in range(end - 1, start - 1, -1):
                    if wanted > first and letters[wanted] == _HYPHEN:
                        wanted -= 1
                    if letters[place] == letters[wanted] and (wanted > first or place == start):
                        wanted -= 1
                word -= 1
            if wanted < first:
                found[total, 0], found[total, 1] = word + 1, at
                total += 1
    return found[:total].copy()

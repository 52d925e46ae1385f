"""Which articles a change of vocabulary can concern. A refresh passes over the others, which are most."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.text.lexicon import Lexicon, Meanings
from glassvec.text.texts import Texts
from glassvec.text.words import CAPITALS

_ALONE, _IN_CAPITALS = np.uint64(1), np.uint64(2)
_PAIR_BITS = range(2, 64)


class Differences:
    """A filter that misses no article with one of these terms, and lets a few others through.

    Each word has two masks: as the first of two neighbours, and as the second. A phrase sets the same bit for two
    of its words, and a term of one word sets a bit that needs no neighbour.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        masks: defaultdict[str, Array] = defaultdict(lambda: np.zeros(2, np.uint64))
        for index, term in enumerate(terms):
            if " " in term:
                for side, word in enumerate(term.split()[-2:]):
                    masks[word][side] |= np.uint64(1 << _PAIR_BITS[index % len(_PAIR_BITS)])
            else:
                masks[term][1] |= _ALONE
                masks[term.lower()][1] |= _IN_CAPITALS
        self._words, self._masks = list(masks), np.array([*masks.values(), np.zeros(2, np.uint64)])
        self._table: tuple[Lexicon, Array] | None = None

    def __bool__(self) -> bool:
        return bool(self._words)

    def concern(self, texts: Texts, meanings: Meanings) -> Array:
        """For each article, whether its terms may differ."""
        table = self._table
        if table is None or table[0] is not meanings.lexicon:
            table = self._table = meanings.lexicon, meanings.lexicon.table(self._words, range(len(self._words)))
        masks = self._masks.take(table[1].take(meanings.codes, mode="clip"), axis=0)
        masks[:, 1] &= np.where(meanings.flags & CAPITALS, ~np.uint64(0), ~_IN_CAPITALS)
        masks[:, 0] |= _ALONE | _IN_CAPITALS
        return _any_neighbours(texts.tokens, texts.spans, masks)


@kernel
def _any_neighbours(tokens: Array, spans: Array, masks: Array) -> Array:
    found = np.empty(len(spans) // 2, np.bool_)
    for article in range(len(found)):
        shared, before = np.uint64(0), _ALONE | _IN_CAPITALS
        for at in range(np.uint64(spans[2 * article]), np.uint64(spans[2 * article + 2])):
            shared |= before & masks[tokens[at], 1]
            before = masks[tokens[at], 0]
        found[article] = shared != 0
    return found

"""Finding every use of the candidates' terms in articles, and listing the uses term by term."""

from collections.abc import Sequence

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import inlined, kernel
from glassvec.model.keyset import look_up, make_table
from glassvec.synonyms.forms import ROLES, STOP, Tokens
from glassvec.synonyms.letters import are_lower, split
from glassvec.synonyms.numbering import keys_of
from glassvec.synonyms.sampling import Drawn
from glassvec.text.strings import Numbering, Strings

# A use is one number, and these are the lowest bits of its fields. `BESIDE` is the role before it times `ROLES`,
# plus the role after it. Its sentence and its first token are counted within the article, and `MAX_TEXT` fits.
IS_IN_TITLE, IS_LOWER, BESIDE, SENTENCE, START, ARTICLE = 0, 1, 2, 10, 28, 47
_MOST_TOKENS = (1 << START - SENTENCE) - 3
_AFTER, _BEFORE = ROLES - 1 << BESIDE, (ROLES - 1) * ROLES << BESIDE
_BY_ROLE = np.arange(ROLES) << BESIDE | (np.arange(ROLES) == STOP) << SENTENCE
_HINT_BITS = 20


class Finder:
    """A trie. Its first nodes are the tokens, and a step from a node by a token leads to another node."""

    def __init__(self, terms: Strings) -> None:
        pieces, self.lengths = split(terms)
        distinct = Numbering()
        tokens, firsts = distinct.add(pieces), starts_of(self.lengths)[:-1]
        nodes, steps, size = tokens[firsts], [np.zeros(0, np.int64)], len(distinct)
        for depth in range(1, self.lengths.max(initial=0)):
            longer = np.flatnonzero(self.lengths > depth)
            keys, places = np.unique(keys_of(nodes[longer], tokens[firsts[longer] + depth]), return_inverse=True)
            nodes[longer] = size + places
            steps.append(keys)
            size += len(keys)
        self._tokens, keys = Tokens(distinct[:]), np.concatenate(steps)
        self._steps, self._hints = make_table(keys, np.arange(len(distinct), size)), _hints(keys)
        self._terms = np.full(size + 1, -1, np.int32)
        """By node: the term that ends there, or -1."""
        self._terms[nodes] = np.arange(len(terms))

    def find(self, segments: Sequence[Drawn]) -> tuple[Array, Array]:
        """Term t has `uses[starts[t]:starts[t + 1]]`, in the order of the texts. Drawn articles are numbered from 0."""
        # Untouched pages cost nothing. Real text needs under a quarter of this.
        room = sum(4 * len(texts.tokens) for texts, _, _ in segments) + 1
        terms, uses, total, articles = np.empty(room, np.uint32), np.empty(room, np.int64), 0, 0
        for texts, meanings, lots in segments:
            nodes, roles = self._tokens.find(texts, meanings)
            traits = self._terms.take(nodes).astype(np.int64) << 32 | _BY_ROLE.take(roles)
            by_form = nodes, traits | are_lower(texts.distinct) * (1 << IS_LOWER)
            trie, drawn = (self._steps, self._hints, self._terms), np.flatnonzero(lots >= 0)
            total += _find(texts.tokens, texts.spans, drawn, articles, *by_form, *trie, terms[total:], uses[total:])
            articles += len(drawn)
        by_term = np.zeros(total + 1, np.int64)
        return _group(terms[:total], uses, len(self.lengths), by_term), by_term


@inlined
def field(use: int, low: int, high: int) -> int:
    return use >> low & (1 << high - low) - 1


@inlined
def _hint(step: int) -> np.uint64:
    return np.uint64(step) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _HINT_BITS)


@inlined
def _is_hinted(hints: Array, step: int) -> np.uint64:
    hint = _hint(step)
    found: np.uint64 = hints[hint >> np.uint64(3)] >> (hint & np.uint64(7)) & np.uint64(step >= 0)
    return found


@kernel
def _hints(steps: Array) -> Array:
    """A bit for each step. They fit in the processor's cache, and spare most look-ups."""
    hints = np.zeros(1 << _HINT_BITS - 3 if len(steps) else 0, np.uint8)
    for step in steps:
        hints[_hint(step) >> np.uint64(3)] |= np.uint64(1) << (_hint(step) & np.uint64(7))
    return hints


@kernel
def _find(
    tokens: Array,
    spans: Array,
    drawn: Array,
    number: int,
    nodes: Array,
    traits: Array,
    steps: Array,
    hints: Array,
    ends: Array,
    terms: Array,
    uses: Array,
) -> int:
    """Fill `terms` and `uses`, and give their size. The loops over all tokens have no branch to mispredict.

    A form's traits are the term that it is, in the high half, and what it adds to its own use and its neighbours'.
    """
    one, total = np.uint64(1), np.uint64(0)
    alone, leads = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint64)
    for article in drawn:
        place, limit = number << ARTICLE, spans[2 * article] + _MOST_TOKENS
        for text in range(2 * article, 2 * article + 2):
            forms = tokens[spans[text] : min(spans[text + 1], limit)]
            size, before, in_title = np.uint64(len(forms)), STOP << BESIDE, 1 - text % 2 << IS_IN_TITLE
            for at in range(size):
                own, after = traits[forms[at]], traits[forms[at + one]] if at + one < size else STOP << BESIDE
                place += (1 << START) + (own & 1 << SENTENCE)
                use = place | before * ROLES & _BEFORE | after & _AFTER | own & 1 << IS_LOWER | in_title
                terms[total], uses[total], alone[at], before = own >> 32, use, use, own
                total += np.uint64(own >= 0)
            place += 1 << SENTENCE
            found = np.uint64(0)
            for at in range(one, size if len(hints) else one):
                leads[found] = at - one
                found += _is_hinted(hints, np.int64(nodes[forms[at - one]]) << 32 | nodes[forms[at]])
            most = total + np.uint64(3) * size
            for at in leads[:found]:
                node, end = np.int64(nodes[forms[at]]), at + one
                while end < size and total < most:
                    step, end = node << 32 | nodes[forms[end]], end + one
                    if not _is_hinted(hints, step):
                        break
                    node = look_up(steps, step)
                    if node < 0:
                        break
                    terms[total], uses[total] = ends[node], alone[at] & ~_AFTER | alone[end - one] & _AFTER
                    total += np.uint64(ends[node] >= 0)
        number += 1
    return np.int64(total)  # type: ignore[return-value]


@kernel
def _group(terms: Array, uses: Array, size: int, by_term: Array) -> Array:
    """A counting sort."""
    places = np.zeros(size + 2, np.uint32)
    for term in terms:
        places[term + 2] += 1
    for term in range(size):
        places[term + 2] += places[term + 1]
    for at in range(len(terms)):
        by_term[places[terms[at] + 1]] = uses[at]
        places[terms[at] + 1] += 1
    return places[:-1].astype(np.int64)

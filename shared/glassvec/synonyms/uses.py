"""Finding every use of the candidates' terms in articles, and listing the uses term by term."""

from collections.abc import Iterator, Sequence

import numpy as np

from glassvec.arrays import Array, starts_of
from glassvec.compiled import kernel, prefetch
from glassvec.model.keyset import look_up, make_sieve, make_table, may_hold
from glassvec.synonyms.forms import ROLES, STOP, Tokens
from glassvec.synonyms.letters import are_lower, split
from glassvec.synonyms.numbering import keys_of
from glassvec.synonyms.sampling import Drawn
from glassvec.text.strings import Numbering, Strings

# A use is one number, and these are the lowest bits of its fields. `BESIDE` is the role before it times `ROLES`,
# plus the role after it. Its sentence and its first token are counted within the article, and `MAX_TEXT` fits.
IS_IN_TITLE, IS_LOWER, BESIDE, SENTENCE, START, ARTICLE = 0, 1, 2, 10, 28, 47
SENTENCE_BITS = (1 << START) - (1 << SENTENCE)
_MOST_TOKENS = (1 << START - SENTENCE) - 3
_AFTER, _BEFORE = ROLES - 1 << BESIDE, (ROLES - 1) * ROLES << BESIDE
_BY_ROLE = np.arange(ROLES) << BESIDE | (np.arange(ROLES) == STOP) << SENTENCE
_AHEAD = 24


class Finder:
    """A trie. Its first nodes are the tokens, and a step from a node by a token leads to another node."""

    def __init__(self, terms: Strings) -> None:
        pieces, self.lengths = split(terms)
        distinct, self._longest = Numbering(), int(self.lengths.max(initial=0))
        tokens, firsts = distinct.add(pieces), starts_of(self.lengths)[:-1]
        nodes, steps, size = tokens[firsts], [np.zeros(0, np.int64)], len(distinct)
        for depth in range(1, self._longest):
            longer = np.flatnonzero(self.lengths > depth)
            keys, places = np.unique(keys_of(nodes[longer], tokens[firsts[longer] + depth]), return_inverse=True)
            nodes[longer] = size + places
            steps.append(keys)
            size += len(keys)
        self._tokens, keys = Tokens(distinct[:]), np.concatenate(steps)
        self._steps, self._sieve = make_table(keys, np.arange(len(distinct), size)), make_sieve(keys)
        self._terms = np.full(size + 1, -1, np.int32)
        """By node: the term that ends there, or -1."""
        self._terms[nodes] = np.arange(len(terms))

    def find(self, segments: Sequence[Drawn]) -> tuple[Array, Array]:
        """Term t has `uses[starts[t]:starts[t + 1]]`, in the order of the texts. Drawn articles are numbered from 0."""
        found: list[tuple[Array, Array]] = []
        sizes, articles = np.zeros(len(self.lengths), np.uint32), 0
        for segment in segments:
            for terms, uses in self._uses(segment, articles):
                _add_sizes(terms, sizes)
                found.append((terms, uses))
            articles += int((segment.lots >= 0).sum())
        starts = starts_of(sizes)
        places, by_term = starts.astype(np.uint32), np.zeros(starts[-1] + 1, np.int64)
        for terms, uses in found:
            _place(terms, uses, places, by_term)
        return starts, by_term

    def _uses(self, segment: Drawn, number: int) -> Iterator[tuple[Array, Array]]:
        """Terms and their uses: first the words, then the phrases of each length."""
        texts, meanings, lots = segment
        nodes, roles = self._tokens.find(texts, meanings)
        traits = self._terms.take(nodes).astype(np.int64) << 32 | _BY_ROLE.take(roles)
        known = np.flatnonzero(nodes >= 0)
        traits[known] |= are_lower(texts.distinct[known]) * (1 << IS_LOWER)
        drawn, has_phrases = np.flatnonzero(lots >= 0), self._longest > 1
        terms, uses, every_node, every_use = _words(
            texts.tokens, texts.spans, drawn, number, nodes, traits, has_phrases
        )
        yield terms, uses
        ends, reached = np.arange(len(every_node), dtype=np.uint32), every_node.copy()
        tables = every_node, every_use, self._steps, self._sieve, self._terms
        for length in range(1, self._longest):
            terms, uses, ends, reached = _phrases(ends, reached, length, *tables)
            yield terms, uses


@kernel
def _words(
    tokens: Array, spans: Array, drawn: Array, number: int, nodes: Array, traits: Array, has_phrases: bool
) -> tuple[Array, Array, Array, Array]:
    """The terms of one token, and their uses. For phrases also every token's node and use, with a gap after each text.

    A form's traits are the term that it is, in the high half, and what it adds to its own use and its neighbours'.
    """
    room = len(tokens) + len(spans)
    terms, uses = np.empty(room, np.uint32), np.empty(room, np.int64)
    every_node, every_use = np.empty(room, np.int32), np.empty(room, np.int64)
    one, total, read = np.uint64(1), np.uint64(0), np.uint64(0)
    for article in drawn:
        place, limit = number << ARTICLE, spans[2 * article] + _MOST_TOKENS
        for text in range(2 * article, 2 * article + 2):
            end, before = np.uint64(min(spans[text + 1], limit)), STOP << BESIDE
            for at in range(np.uint64(spans[text]), end):
                own, after = traits[tokens[at]], traits[tokens[at + one]] if at + one < end else STOP << BESIDE
                place += (1 << START) + (own & 1 << SENTENCE)
                use = place | before * ROLES & _BEFORE | after & _AFTER | own & 1 << IS_LOWER
                use |= 1 - text % 2 << IS_IN_TITLE
                terms[total], uses[total], before = own >> 32, use, own
                total += np.uint64(own >= 0)
                if has_phrases:
                    every_node[read], every_use[read], read = nodes[tokens[at]], use, read + one
            place += 1 << SENTENCE
            every_node[read], read = -1, read + np.uint64(has_phrases)
        number += 1
    return terms[:total], uses[:total], every_node[:read], every_use[:read]


@kernel
def _phrases(
    ends: Array, nodes: Array, length: int, every_node: Array, every_use: Array, steps: Array, sieve: Array, term: Array
) -> tuple[Array, Array, Array, Array]:
    """Runs of `length` tokens have reached these nodes. Add a token to each: the terms, uses and runs that result.

    Look-ups that do not wait for one another overlap, which a walk from each token in turn would not allow.
    """
    likely = np.uint64(0)
    for run in range(len(ends)):
        end, node = min(ends[run] + 1, len(every_node) - 1), nodes[run]
        ends[likely], nodes[likely] = end, node
        step = np.int64(node) << 32 | every_node[np.uint64(end)]
        likely += np.uint64((step >= 0) & may_hold(sieve, step))
    terms, uses = np.empty(likely, np.uint32), np.empty(likely, np.int64)
    total, kept = np.uint64(0), np.uint64(0)
    for run in range(likely):
        nodes[run] = look_up(steps, np.int64(nodes[run]) << 32 | every_node[ends[run]])
    for run in range(likely):
        end, node = ends[run], nodes[run]
        terms[total], uses[total] = term[node], every_use[end - length] & ~_AFTER | every_use[end] & _AFTER
        total += np.uint64(term[node] >= 0)
        ends[kept], nodes[kept] = end, node
        kept += np.uint64(node >= 0)
    return terms[:total], uses[:total], ends[:kept], nodes[:kept]


@kernel
def _add_sizes(terms: Array, sizes: Array) -> None:
    for at in range(len(terms)):
        sizes[terms[at]] += 1


@kernel
def _place(terms: Array, uses: Array, places: Array, by_term: Array) -> None:
    for at in range(len(terms)):
        prefetch(by_term, places[terms[min(at + _AHEAD, len(terms) - 1)]])
        by_term[places[terms[at]]] = uses[at]
        places[terms[at]] += 1

"""The paper's direct metrics of two texts: what they have in common word for word."""

import numpy as np
import Stemmer

from glassvec.arrays import Array
from glassvec.model.grams import find_grams
from glassvec.text.lexicon import Meanings
from glassvec.text.texts import Texts

_SHORTEST_STRING = 3


def shared_title_words(texts: Texts, meanings: Meanings) -> list[str]:
    """Of two articles: for each Porter stem that both titles hold, its first word in the first title."""
    titles = []
    for article in range(2):
        codes = meanings.words[texts.tokens[texts.spans[2 * article] : texts.spans[2 * article + 1]]]
        words = [meanings.lexicon.strings[code] for code in codes[codes > 0].tolist()]
        stems: dict[str, str] = {}
        for stem, word in zip(Stemmer.Stemmer("porter", 0).stemWords(words), words, strict=True):
            stems.setdefault(stem, word)
        titles.append(stems)
    return [word for stem, word in titles[0].items() if stem in titles[1]]


def shared_rare_terms(texts: Texts, meanings: Meanings, common: Array, longest: int) -> list[str]:
    """Of two articles: the runs of up to `longest` words that both hold, less those whose keys are in `common`."""
    rare = []
    for length, (places, owners, keys) in enumerate(find_grams(texts, meanings)[:longest], 1):
        shared, first, _ = np.intersect1d(keys[owners < 2], keys[owners >= 2], return_indices=True)
        is_rare = np.searchsorted(common, shared) == np.searchsorted(common, shared, side="right")
        for place in np.sort(places[first[is_rare]]).tolist():
            codes = meanings.words[texts.tokens[place : place + length]]
            rare.append(" ".join(meanings.lexicon.strings[code] for code in codes.tolist()))
    return rare


def longest_common_string(one: str, other: str) -> str:
    """Its first occurrence in `other`, or nothing if it is too short. A suffix automaton keeps the time linear."""
    moves: list[dict[str, int]] = [{}]
    links, lengths, last = [-1], [0], 0
    for character in one:
        state, last = last, len(moves)
        moves.append({})
        links.append(0)
        lengths.append(lengths[state] + 1)
        while state >= 0 and character not in moves[state]:
            moves[state][character], state = last, links[state]
        if state >= 0:
            links[last] = target = moves[state][character]
            if lengths[target] > lengths[state] + 1:
                moves.append(moves[target].copy())
                links.append(links[target])
                lengths.append(lengths[state] + 1)
                links[target] = links[last] = len(moves) - 1
                while state >= 0 and moves[state].get(character) == target:
                    moves[state][character], state = links[last], links[state]
    state = size = longest = end = 0
    for at, character in enumerate(other, 1):
        while state and character not in moves[state]:
            state = links[state]
            size = lengths[state]
        if character in moves[state]:
            state, size = moves[state][character], size + 1
        if size > longest:
            longest, end = size, at
    return other[end - longest : end] if longest >= _SHORTEST_STRING else ""

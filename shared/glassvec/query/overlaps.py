"""The paper's direct metrics of two texts: what they have in common word for word."""

import numpy as np

from glassvec.arrays import Array
from glassvec.model.grams import find_grams
from glassvec.synonyms.same_stem import stems_of
from glassvec.text.lexicon import Meanings
from glassvec.text.texts import Texts


def shared_title_words(texts: Texts, meanings: Meanings) -> list[str]:
    """Of two articles: for each Porter stem that both titles hold, its first word in the first title."""
    titles = []
    for article in range(2):
        codes = meanings.words[texts.tokens[texts.spans[2 * article] : texts.spans[2 * article + 1]]]
        words = meanings.lexicon.spell(codes[codes > 0]).decoded()
        stems: dict[str, str] = {}
        for stem, word in zip(stems_of(words), words, strict=True):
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
            rare.append(" ".join(meanings.lexicon.spell(codes).decoded()))
    return rare

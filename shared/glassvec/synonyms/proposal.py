"""The candidates of all kinds together. The first kind to propose a pair has it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array
from glassvec.synonyms import abbreviations, inflection, same_root, same_stem, spelling, substitutes
from glassvec.synonyms.candidates import Candidates, Terms, sides_of
from glassvec.synonyms.kinds import KINDS, nearest_kind
from glassvec.synonyms.letters import alphabetical
from glassvec.synonyms.numbering import halves_of, pair_keys
from glassvec.synonyms.survey import Survey
from glassvec.text.strings import Numbering, numbering_of

_BITS = {kind: 1 << place for place, kind in enumerate(KINDS)}


@dataclass(frozen=True)
class Proposal:
    candidates: Candidates
    """With the other pairs that their measures draw on."""
    kinds: Array
    """For each pair: the bit of its kind, or 0 if it is no candidate."""
    is_substitution: Array
    """Whether two phrases differ by this pair."""
    is_extra: Array

    def are_of(self, kinds: Iterable[str]) -> Array:
        return np.asarray(self.kinds & sum(_BITS[kind] for kind in kinds) > 0)

    def parted(self) -> list["Proposal"]:
        """What the bounded kinds need to have observed, and what the others need."""
        is_bounded = self.are_of(name for name, kind in KINDS.items() if kind.is_bounded)
        return [
            Proposal(self.candidates.select(rows)[0], self.kinds[rows], self.is_substitution[rows], self.is_extra[rows])
            for rows in (is_bounded | self.is_substitution, ~is_bounded & (self.kinds > 0))
        ]


def propose(survey: Survey, extra: Collection[Terms] = ()) -> Proposal:
    """An `extra` pair that no kind proposes joins the kind that is nearest."""
    terms = numbering_of(survey.strings)
    extras = pair_keys(*map(terms.add, sides_of(extra)))
    nearest = np.array([nearest_kind(pair) for pair in extra], str)
    found = [*_proposed(survey, terms), *((kind, extras[nearest == kind]) for kind in KINDS)]
    swaps = _swaps(np.concatenate([keys for kind, keys in found if kind == "multi-word"]), terms)

    order = alphabetical(terms[:])
    parts, ranks = [*(keys for _, keys in found), swaps, extras], np.argsort(order)
    distinct, rows = np.unique(pair_keys(*ranks[halves_of(np.concatenate(parts))]), return_inverse=True)
    *by_kind, swap_rows, extra_rows = np.split(rows, np.cumsum(list(map(len, parts)))[:-1])
    kinds, (is_substitution, is_extra) = np.zeros(len(distinct), np.uint8), np.zeros((2, len(distinct)), bool)
    for (kind, _), places in zip(found[::-1], by_kind[::-1], strict=True):
        kinds[places] = _BITS[kind]
    is_substitution[swap_rows] = is_extra[extra_rows] = True
    with_all_words = Candidates(terms[order], survey.estimates(terms[order]), *halves_of(distinct))
    return Proposal(with_all_words.select(np.arange(len(distinct)))[0], kinds, is_substitution, is_extra)


def _proposed(survey: Survey, terms: Numbering) -> Iterator[tuple[str, Array]]:
    """The kinds in order, with their pairs as keys. `terms` starts with the survey's words, and gains the phrases."""
    variants = {
        same_stem.KIND: pair_keys(*same_stem.pairs_among(survey.words)),
        "inflection": pair_keys(*inflection.inflections(survey)),
        "spelling": pair_keys(*spelling.variants(survey)),
    }
    yield from variants.items()
    for pairs in (spelling.compounds(survey), spelling.with_particles(survey)):
        yield "compound", pair_keys(*map(terms.add, pairs))
    yield "abbreviation", pair_keys(*map(terms.add, abbreviations.defined(survey)))
    yield "same-root", pair_keys(*same_root.derivations(survey))
    any_variant = np.concatenate(list(variants.values()))
    similar = np.setdiff1d(pair_keys(*substitutes.words(survey)), any_variant)
    yield "different-stem", similar
    phrases = np.concatenate([pair_keys(*map(terms.add, p)) for p in substitutes.phrases(survey, halves_of(similar))])
    # Phrases that differ by a mere variant of a word would add nothing to that word's own pair.
    yield "multi-word", phrases[~np.isin(_swaps(phrases, terms), any_variant)]


def _swaps(phrases: Array, terms: Numbering) -> Array:
    one, other = halves_of(phrases)
    return pair_keys(*map(terms.add, substitutes.substitutions((terms[one], terms[other]))))

"""The candidates of all kinds together. The first kind to propose a pair has it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from glassvec.arrays import Array
from glassvec.synonyms import abbreviations, inflection, same_root, same_stem, spelling, substitutes
from glassvec.synonyms.candidates import Candidates, Sides, Terms, sides_of
from glassvec.synonyms.kinds import KINDS, nearest_kind
from glassvec.synonyms.letters import alphabetical
from glassvec.synonyms.numbering import keys_of, numbering_of
from glassvec.synonyms.survey import Survey

_BITS = {kind: 1 << place for place, kind in enumerate(KINDS)}
_LOW = (1 << 32) - 1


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
    found: list[tuple[str, Array]] = []

    def keyed(pairs: Array | Sides) -> Array:
        one, other = pairs if isinstance(pairs, np.ndarray) else map(terms.add, pairs)
        return keys_of(np.minimum(one, other), np.maximum(one, other))

    def add(kind: str, *pairs: Array | Sides) -> None:
        found.extend((kind, keyed(some)) for some in pairs)

    def swaps_of(keys: Array) -> Array:
        return keyed(substitutes.substitutions((terms[keys >> 32], terms[keys & _LOW])))

    add(same_stem.KIND, same_stem.pairs_among(survey.words))
    add("inflection", inflection.inflections(survey))
    add("spelling", spelling.variants(survey))
    variants = np.concatenate([keys for _, keys in found])
    add("compound", spelling.compounds(survey), spelling.with_particles(survey))
    add("abbreviation", abbreviations.defined(survey))
    add("same-root", same_root.derivations(survey))
    similar = np.setdiff1d(keyed(substitutes.words(survey)), variants)
    found.append(("different-stem", similar))
    phrases = np.concatenate([*map(keyed, substitutes.phrases(survey, np.stack([similar >> 32, similar & _LOW])))])
    swaps = swaps_of(phrases)
    # Phrases that differ by a mere variant of a word would add nothing to that word's own pair.
    is_new = ~np.isin(swaps, variants)
    found.append(("multi-word", phrases[is_new]))
    extras = keyed(sides_of(extra))
    nearest = np.array([nearest_kind(pair) for pair in extra], str)
    found += [(kind, extras[nearest == kind]) for kind in KINDS]
    swaps = np.concatenate([swaps[is_new], swaps_of(extras[nearest == "multi-word"])])

    keys = np.concatenate([*(keys for _, keys in found), swaps, extras])
    order = alphabetical(terms[:])
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    distinct, rows = np.unique(keyed(ranks[np.stack([keys >> 32, keys & _LOW])]), return_inverse=True)
    *by_kind, swap_rows, extra_rows = np.split(rows, np.cumsum([*(len(keys) for _, keys in found), len(swaps)]))
    kinds, (is_substitution, is_extra) = np.zeros(len(distinct), np.uint8), np.zeros((2, len(distinct)), bool)
    for (kind, _), places in reversed(list(zip(found, by_kind, strict=True))):
        kinds[places] = _BITS[kind]
    is_substitution[swap_rows] = is_extra[extra_rows] = True
    every = Candidates(terms[order], survey.estimates(terms[order]), distinct >> 32, distinct & _LOW)
    return Proposal(every.select(np.arange(len(every)))[0], kinds, is_substitution, is_extra)

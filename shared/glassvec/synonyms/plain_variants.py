"""The pairs that are synonyms by their form: plurals and the usual variant spellings.

Nearly all such pairs of ordinary words are synonyms, and the measures do not tell the few others from `studies`.
"""

from collections.abc import Sequence

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.forms import BEFORE_A_NOUN
from glassvec.synonyms.inflection import Endings, Roots, as_endings
from glassvec.synonyms.numbering import keys_of, pair_keys
from glassvec.synonyms.survey import Survey
from glassvec.text.strings import Numbering

_SHORTEST = 4
_PLURALS = as_endings(
    """
    us:i ium:ia ion:ia enon:ena zoon:zoa sis:ses xis:xes stis:stes lvis:lves itis:itides ex:ices ix:ices yx:yces
    orax:oraces nx:nges ma:mata men:mina eau:eaux lf:lves af:aves life:lives wife:wives knife:knives man:men
    mouse:mice louse:lice foot:feet tooth:teeth goose:geese child:children
    """
)
_GENERA, _SHORTEST_GENUS = as_endings("us:i ium:ia"), 7
"""A genus has a capital, and its members have none: Bacillus, bacilli."""
_LATIN, _LEAST_AS_A_NOUN = as_endings("a:ae um:a us:era us:ora"), 0.1
"""Names of species end so too (H. influenzae; sativa, sativum), but those follow no article or preposition."""


def are_plain(evidence: Evidence, measures: Arrays, survey: Survey) -> Array:
    """For each pair: whether it is one."""
    pairs = evidence.candidates
    words, roots, keys = pairs.words, Roots(pairs.terms), keys_of(pairs.first, pairs.second)

    def by(endings: Endings) -> Array:
        return np.isin(keys, pair_keys(*roots.pairs(endings)))

    def sides(by_word: Sequence[int] | Array) -> Array:
        return np.asarray(np.take(by_word, [pairs.first, pairs.second]))

    letters = sides(pairs.letters).min(axis=0)
    is_ordinary = measures["lesser share in lower case"] > 0.5
    as_a_noun = evidence.neighbours[:, 0, BEFORE_A_NOUN].sum(axis=1) / np.maximum(evidence.sampled, 1)
    is_latin = by(_LATIN) & (sides(as_a_noun).min(axis=0) >= _LEAST_AS_A_NOUN) & (letters > _SHORTEST)
    is_genus = by(_GENERA) & (letters >= _SHORTEST_GENUS)
    spellings, known = Numbering(), survey.numbers.find(pairs.terms)
    spelled = spellings.add(pairs.terms)
    spelled[known >= 0] = spellings.add(survey.spellings[known[known >= 0]])
    is_spelling = np.equal(*sides(spelled))
    has_marks = sides([not (word.isascii() and word.isalpha()) for word in words]).any(axis=0)
    is_regular = ((measures["plural"] > 0) | is_spelling) & (letters >= _SHORTEST)
    is_irregular = by(_PLURALS) & (letters >= _SHORTEST - 1) | is_latin
    return np.asarray(is_ordinary & (is_regular | is_irregular) | is_genus | has_marks & is_spelling)

"""Work on many strings at once, against what `str` does for one."""

from itertools import combinations
from os.path import commonprefix

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.synonyms import letters
from glassvec.synonyms.candidates import sides_of
from glassvec.synonyms.numbering import pairs_within
from glassvec.synonyms.substitutes import substitutions
from glassvec.text.strings import Strings

seeded = settings(derandomize=True, deadline=None, max_examples=50)
# Some of these share their first byte, and some their last.
words = st.text("abA1éèĩΣ", min_size=1, max_size=4)
phrases = st.lists(words | st.just("a"), min_size=1, max_size=3).map(" ".join)


@seeded
@given(st.lists(phrases), st.sampled_from(["", "a", "ab", "é"]))
def test_each_string(terms, suffix):
    strings = Strings.of(terms)
    assert letters.lowered(strings).decoded() == [term.lower() for term in terms]
    assert letters.are_lower(strings).tolist() == [term.encode().islower() for term in terms]
    assert letters.split(strings)[0].decoded() == " ".join(terms).split()
    assert letters.joined(*letters.split(strings)).decoded() == terms
    assert letters.closed(strings).decoded() == [term.replace(" ", "") for term in terms]
    assert strings[letters.alphabetical(strings)].decoded() == sorted(terms)
    assert strings[letters.ending_in(strings, suffix)].decoded() == [term for term in terms if term.endswith(suffix)]


@seeded
@given(st.lists(st.tuples(words, words)), words)
def test_what_two_words_share(pairs, middle):
    pairs += [(middle + one, middle + other) for one, other in pairs] + [(a + middle, b + middle) for a, b in pairs]
    for shared, step in ((letters.shared_starts, 1), (letters.shared_ends, -1)):
        common = [commonprefix([one[::step], other[::step]]) for one, other in pairs]  # noqa: RUF071
        assert np.transpose(shared(*sides_of(pairs))).tolist() == [[len(c), len(c.encode())] for c in common]


@seeded
@given(st.lists(st.tuples(phrases, phrases)))
def test_the_words_in_which_two_phrases_differ(pairs):
    def substitution(one, other):
        differing = [(a, b) for a, b in zip(one.split(), other.split(), strict=False) if a != b]
        return differing[0] if len(differing) == 1 and one.count(" ") == other.count(" ") else (one, other)

    found = zip(*(side.decoded() for side in substitutions(sides_of(pairs))), strict=True)
    assert list(found) == [substitution(*pair) for pair in pairs]


@seeded
@given(st.lists(st.integers(0, 4)))
def test_each_two_members_of_a_group_pair(groups):
    found = pairs_within(np.array(groups, int), np.arange(len(groups)))
    assert sorted(found.T.tolist()) == [
        [a, b] for a, b in combinations(range(len(groups)), 2) if groups[a] == groups[b]
    ]

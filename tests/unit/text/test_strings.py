import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glassvec.text.strings import Numbering, Strings

# Strings that differ only around the sizes at which a key changes its form.
STRING = st.tuples(st.sampled_from([0, 6, 7, 13, 14, 15, 30]), st.text("a\0é", max_size=3)).map(
    lambda parts: "a" * parts[0] + parts[1]
)


@given(st.lists(st.lists(STRING), max_size=3), st.lists(STRING))
def test_a_numbering_acts_as_a_dict(batches, sought):
    numbering, expected = Numbering(), {}
    for batch in batches:
        assert numbering.add(Strings.of(batch)).tolist() == [expected.setdefault(s, len(expected)) for s in batch]
    assert numbering.find(Strings.of(sought)).tolist() == [expected.get(string, -1) for string in sought]
    assert numbering[:].decoded() == list(expected)


def test_numbers_survive_growth():
    strings = ["x" * 200_000, *(f"{'w' * (n % 20)}{n}" for n in range(30_000))]
    numbering = Numbering()
    assert np.array_equal(numbering.add(Strings.of(strings * 2)), np.tile(np.arange(len(strings)), 2))
    assert numbering[::-1].decoded() == strings[::-1]

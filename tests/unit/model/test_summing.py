from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glassvec.arrays import starts_of
from glassvec.model.implicit import Summer
from glassvec.model.vectors import Ranker, Vectors, strongest_first
from glassvec.model.vocabulary import TermSets

SIZES = st.integers(1, 700) | st.sampled_from([2**16 - 1, 2**16, 2**16 + 1, 140_000])


@given(st.integers(0, 2**32), SIZES, st.integers(1, 40), st.sampled_from([2, 50, 65536]))
def test_the_strongest_sums_are_kept_in_any_vocabulary(seed, size, dimensions, limit):
    rng = np.random.default_rng(seed)
    used = np.unique([*rng.integers(size, size=200), size - 1])

    def sets(rows, count, most):
        chosen, sizes = [rng.permutation(used)[: rng.integers(most)] for _ in rows], np.zeros(count, int)
        sizes[rows] = [len(some) for some in chosen]
        return starts_of(sizes), np.concatenate(chosen).astype(np.uint32)

    starts, ids = sets(used, size, 40)
    terms = Vectors(starts, ids, rng.integers(1, limit, len(ids)).astype(np.uint16))
    articles, alphabetical = TermSets(*sets(range(4), 4, 30)), rng.permutation(size).astype(np.uint32)
    found, places = Summer(terms, Ranker(alphabetical, dimensions)).vectors(articles), np.argsort(alphabetical)
    for article, held in enumerate(np.split(articles.ids, articles.starts[1:-1])):
        sums = Counter()
        for at in (at for term in held for at in range(starts[term], starts[term + 1])):
            sums[ids[at]] += int(terms.weights[at])
        row = slice(*found.starts[article : article + 2])
        expected = sorted(sums.items(), key=lambda item: (-item[1], places[item[0]]))[:dimensions]
        assert list(zip(found.ids[row], found.weights[row], strict=True)) == expected


@given(st.lists(st.integers(0, 2**32 - 1) | st.sampled_from([0, 1, 2, 2**32 - 1]), max_size=40), st.integers(1, 12))
def test_the_strongest_are_found_among_any_scores(values, wanted):
    ids, scores = np.arange(len(values), dtype=np.uint32), np.array(values, np.uint32)
    total = strongest_first(ids, scores, ~ids, wanted, np.empty(len(values), np.uint64))
    expected = sorted(enumerate(values), key=lambda item: -item[1])[:wanted]
    assert sorted(zip(ids[:total], scores[:total], strict=True)) == sorted(expected)

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glassvec.arrays import starts_of
from glassvec.model.vectors import Ranker, Vectors
from glassvec.model.vocabulary import TermSets


@given(st.integers(0, 2**32), st.integers(1, 700), st.integers(1, 40), st.sampled_from([2, 50, 65536]))
def test_the_strongest_sums_are_kept_in_any_vocabulary(seed, size, dimensions, limit):
    rng = np.random.default_rng(seed)

    def sets(count, most):
        chosen = [rng.permutation(size)[: rng.integers(most)] for _ in range(count)]
        return starts_of(np.array([len(some) for some in chosen])), np.concatenate(chosen).astype(np.uint32)

    starts, ids = sets(size, 40)
    terms = Vectors(starts, ids, rng.integers(1, limit, len(ids)).astype(np.uint16))
    articles, alphabetical = TermSets(*sets(4, 30)), rng.permutation(size).astype(np.uint32)
    found, places = Ranker(alphabetical, dimensions).article_vectors(articles, terms), np.argsort(alphabetical)
    for article, held in enumerate(np.split(articles.ids, articles.starts[1:-1])):
        sums = Counter()
        for at in (at for term in held for at in range(starts[term], starts[term + 1])):
            sums[ids[at]] += int(terms.weights[at])
        row = slice(*found.starts[article : article + 2])
        expected = sorted(sums.items(), key=lambda item: (-item[1], places[item[0]]))[:dimensions]
        assert list(zip(found.ids[row], found.weights[row], strict=True)) == expected

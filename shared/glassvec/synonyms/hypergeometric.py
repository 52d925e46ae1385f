"""The hypergeometric test: do two words share more articles than chance would give them?"""

from math import exp, lgamma

import numpy as np

from glassvec.arrays import Array
from glassvec.compiled import inlined, kernel


@kernel
def p_values(together: Array, first: Array, second: Array, articles: Array) -> Array:
    """The chance that words in `first` and `second` of some `articles` share `together` or more."""
    values = np.empty(len(together))
    for i in range(len(together)):
        shared, one, other, size = together[i], first[i], second[i], articles[i]
        if shared * size > one * other:
            values[i] = _upper_tail(shared, one, other, size)
        else:  # Sum the short side: the first word's articles that lack the second.
            values[i] = 1 - _upper_tail(one - shared + 1, one, size - other, size)
    return values


@inlined
def _upper_tail(shared: int, first: int, second: int, articles: int) -> float:
    """`shared` is above the mean, so the terms only shrink."""
    if shared > min(first, second):
        return 0.0
    ways = _log_choose(first, shared) + _log_choose(articles - first, second - shared)
    term, total = exp(ways - _log_choose(articles, second)), 0.0
    while total + term > total:
        total += term
        term *= (first - shared) * (second - shared) / ((shared + 1) * (articles - first - second + shared + 1))
        shared += 1
    return total


@inlined
def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

"""GloVe (Pennington et al., 2014): vectors whose products give the logarithm of how often two words are near."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from glassvec.arrays import Array
from glassvec.compiled import kernel
from glassvec.progress import Progress, silent
from glassvec.training.sentences import Sentences
from glassvec.training.settings import LEARNING_RATE, Training

_X_MAX = 100
_POWER = 0.75


def glove(sentences: Sentences, training: Training, progress: Progress) -> Array:
    """A word's vector is the sum of its vectors as a word and as a context."""
    rows = fit(nearness(sentences, training.window, progress), training, progress)
    return np.asarray(rows[:, :, :-1].sum(axis=0))


def nearness(sentences: Sentences, window: int, progress: Progress = silent) -> coo_array:
    """Two words d places apart in an article add 1/d, in both directions."""
    shape = (len(sentences.counts),) * 2
    total = csr_array(shape, dtype=np.float32)
    with progress("count", len(sentences)) as advance:
        for words, starts in sentences.numbered():
            articles = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
            lefts = [np.flatnonzero(articles[:-gap] == articles[gap:]) for gap in range(1, window + 1)]
            left, gaps = np.concatenate(lefts), np.repeat(np.arange(1, window + 1), list(map(len, lefts)))
            total += csr_array((1 / gaps, (words[left], words[left + gaps])), shape, np.float32)
            advance(len(starts) - 1)
    return (total + total.T).tocoo()


def fit(counts: coo_array, training: Training, progress: Progress = silent) -> Array:
    """A table for words and one for contexts. Each row is a vector and then a bias."""
    random = np.random.default_rng(0)
    rows = (random.random((2, counts.shape[0], training.dimensions + 1), np.float32) - 0.5) / training.dimensions
    squares = np.ones_like(rows)
    order = random.permutation(counts.nnz)
    cells = counts.row[order], counts.col[order], counts.data[order]
    with progress("train", training.epochs) as advance:
        for _ in range(training.epochs):
            _descend(*cells, rows, squares)
            advance(1)
    return rows


@kernel
def _descend(words: Array, contexts: Array, counts: Array, rows: Array, squares: Array) -> None:
    """One pass of AdaGrad over the weighted squared errors. As in GloVe's own program, the slopes hold the rate."""
    size = rows.shape[2] - 1
    for cell in range(len(counts)):
        one, one_squares = rows[0, words[cell]], squares[0, words[cell]]
        other, other_squares = rows[1, contexts[cell]], squares[1, contexts[cell]]
        error = one[size] + other[size] - np.log(counts[cell])
        for place in range(size):
            error += one[place] * other[place]
        slope = np.float32(LEARNING_RATE * min(counts[cell] / _X_MAX, 1.0) ** _POWER) * error
        for place in range(size):
            one_slope, other_slope = slope * other[place], slope * one[place]
            one[place] -= one_slope / np.sqrt(one_squares[place])
            other[place] -= other_slope / np.sqrt(other_squares[place])
            one_squares[place] += one_slope * one_slope
            other_squares[place] += other_slope * other_slope
        one[size] -= slope / np.sqrt(one_squares[size])
        other[size] -= slope / np.sqrt(other_squares[size])
        one_squares[size] += slope * slope
        other_squares[size] += slope * slope

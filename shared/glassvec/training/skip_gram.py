"""word2vec and fastText, by gensim."""

from typing import Any

from gensim.models import FastText, Word2Vec

from glassvec.arrays import Array
from glassvec.progress import Progress
from glassvec.training.sentences import Passes, Sentences
from glassvec.training.settings import LEARNING_RATE, Training

_BUCKETS = 500_000
"""Ample for pieces of two or three characters, in a quarter of the usual memory."""


def word2vec(sentences: Sentences, training: Training, progress: Progress) -> Array:
    return _train(Word2Vec(**_parameters(training)), sentences, progress)


def fasttext(sentences: Sentences, training: Training, progress: Progress) -> Array:
    return _train(FastText(**_parameters(training), min_n=2, max_n=3, bucket=_BUCKETS), sentences, progress)


def _parameters(training: Training) -> dict[str, Any]:
    return {
        "sg": 1,
        "sample": 1e-4,
        "negative": 10,
        "alpha": LEARNING_RATE,
        "vector_size": training.dimensions,
        "window": training.window,
        "min_count": training.min_count,
        "epochs": training.epochs,
        "workers": training.threads,
    }


def _train(model: Any, sentences: Sentences, progress: Progress) -> Array:
    model.build_vocab_from_freq(sentences.counts)
    with progress("train", len(sentences) * model.epochs) as advance:
        model.train(Passes(lambda: sentences.spelled(advance)), total_examples=len(sentences), epochs=model.epochs)
    vectors: Array = model.wv[list(sentences.counts)]
    return vectors

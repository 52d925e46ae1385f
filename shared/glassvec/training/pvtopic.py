"""pvtopic: a dense paragraph vector, inferred from a text's words with a trained model.

gensim trains the model (`doc2vec.py`). Inference is the same descent, but done here: gensim's draws from one shared
generator and from Python's salted hash, so a text's vector would depend on the process and on the texts before it.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile

import numpy as np
import xxhash

from glassvec.arrays import Array, Arrays, from_lines, starts_of, to_lines
from glassvec.compiled import inlined, kernel
from glassvec.errors import GlassvecError
from glassvec.model.vectors import Vectors
from glassvec.text.texts import Texts
from glassvec.training.sentences import numbered

NEGATIVE = 5
"""Words drawn at random for each word of the text, which the vector learns not to predict."""
SAMPLE = 1e-4
"""Words commoner than about this share are often passed over."""
FIRST_RATE, LAST_RATE = 0.05, 0.0001

_LEAST_STEPS = 1000
"""A short text gets more passes, or its vector would stay near its random start."""
_NOISE_BITS = 20


@dataclass(frozen=True, eq=False)
class PvTopic:
    words: list[str]
    counts: Array
    """How often each word occurred in training."""
    weights: Array
    """A row for each word: the direction of the paragraph vectors that predict it."""
    epochs: int

    @classmethod
    def load(cls, path: Path | str) -> "PvTopic":
        try:
            with np.load(path, allow_pickle=False) as arrays:
                words, counts, weights = to_lines(arrays["words"]), arrays["counts"], arrays["weights"]
                if not 0 < len(words) == len(counts) == len(weights) or weights.ndim != 2:
                    raise ValueError
                return cls(words, counts.astype(np.int64), weights.astype(np.float32), int(arrays["epochs"]))
        except OSError as error:
            problem = error.strerror or error
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
            problem = "not a whole pvtopic model"
        raise GlassvecError(f"{path}: {problem}. `glassvec train pvtopic FILE... --out FILE` makes a model.")

    def save(self, file: BinaryIO) -> None:
        np.savez(file, allow_pickle=False, **self._arrays())

    @cached_property
    def name(self) -> str:
        """A digest of the model. Only vectors of one name can be compared."""
        return xxhash.xxh3_64_hexdigest(b"".join(array.tobytes() for array in self._arrays().values()))

    def vectors(self, texts: Texts, wanted: Array) -> Vectors:
        """Dense unit vectors, in order of id. An unwanted text, or one with no known word, has none."""
        words, starts = numbered(texts, self._places)
        chosen = np.flatnonzero(wanted & (np.diff(starts) > 0))
        found = _infer(words, starts, chosen, self.weights, self._keep, self._noise, self.epochs)
        found /= np.linalg.norm(found, axis=1, keepdims=True)
        sizes = np.zeros(len(texts), np.int64)
        sizes[chosen] = found.shape[1]
        return Vectors(starts_of(sizes), np.tile(np.arange(found.shape[1], dtype=np.uint32), len(found)), found.ravel())

    def _arrays(self) -> Arrays:
        epochs = np.array(self.epochs, np.int64)
        return {"words": from_lines(self.words), "counts": self.counts, "weights": self.weights, "epochs": epochs}

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    @cached_property
    def _keep(self) -> Array:
        """The chance that an occurrence of each word is used, by word2vec's rule."""
        rarity = SAMPLE * self.counts.sum() / self.counts
        chances: Array = np.minimum(np.sqrt(rarity) + rarity, 1)
        return chances

    @cached_property
    def _noise(self) -> Array:
        """Words, each about as often as its count to the power of 0.75."""
        ends = np.cumsum(self.counts**0.75)
        marks = (np.arange(1 << _NOISE_BITS) + 0.5) * ends[-1] / (1 << _NOISE_BITS)
        return np.asarray(np.searchsorted(ends, marks), np.int32)


@inlined
def _next(state: np.uint64) -> np.uint64:
    """A linear congruential generator. Only the high bits are used."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def _fraction(state: np.uint64) -> float:
    return float(state >> np.uint64(11)) / 2.0**53


@kernel
def _infer(words: Array, starts: Array, chosen: Array, weights: Array, keep: Array, noise: Array, epochs: int) -> Array:
    dimensions = weights.shape[1]
    vectors, step = np.empty((len(chosen), dimensions), np.float32), np.empty(dimensions, np.float32)
    for row, article in enumerate(chosen):
        text, vector = words[starts[article] : starts[article + 1]], vectors[row]
        state, used = np.uint64(0), 0.0
        for word in text:
            state = _next(state ^ state >> np.uint64(32) ^ np.uint64(word))
            used += keep[word]
        for index in range(dimensions):
            state = _next(state)
            vector[index] = (_fraction(state) - 0.5) / dimensions
        passes = max(epochs, int(_LEAST_STEPS / max(used, 1.0)))
        for done in range(passes):
            rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * done / passes
            for word in text:
                state = _next(state)
                if _fraction(state) > keep[word]:
                    continue
                step[:] = 0
                for draw in range(NEGATIVE + 1):
                    state = _next(state)
                    target = noise[state >> np.uint64(64 - _NOISE_BITS)] if draw else word
                    if draw and target == word:
                        continue
                    towards = weights[target]
                    error = np.float32(rate * ((draw == 0) - 1 / (1 + np.exp(-np.dot(vector, towards)))))
                    for index in range(dimensions):
                        step[index] += error * towards[index]
                for index in range(dimensions):
                    vector[index] += step[index]
    return vectors

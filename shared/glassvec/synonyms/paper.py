"""The pipeline of Yeganova et al.: the hypergeometric test, the cosine of word vectors, PAV and the cut."""

from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path

import numpy as np

from glassvec.arrays import Array
from glassvec.errors import GlassvecError
from glassvec.synonyms import same_stem, word_vectors
from glassvec.synonyms.candidates import Terms
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.fitting import calibrate
from glassvec.synonyms.labels import shipped_labels
from glassvec.synonyms.measures import chance_of
from glassvec.synonyms.pairs import Pair
from glassvec.synonyms.scorer import accepted

LEAST_LABELS = 25
"""Of each answer. A probability of 0.92 means little on fewer."""


def synonyms(evidence: Evidence, file: Path, users: Mapping[Terms, bool]) -> list[Pair]:
    """The evidence is that of the same-stem candidates. One with a word that the file lacks is left out."""
    passed = compress(evidence.candidates.pairs(), (chance_of(evidence) <= same_stem.PAPER_GATE).tolist())
    scored = probabilities(file, passed, users)
    return list(accepted(same_stem.KIND, scored, np.array(list(scored.values()))))


def probabilities(file: Path, pairs: Iterable[Terms], users: Mapping[Terms, bool]) -> dict[Terms, float]:
    """A cosine means something else with each set of vectors, so PAV is fitted to those in the file."""
    labels = shipped_labels(same_stem.KIND, "fit")
    sample = {pair: users[pair] for pair in users if same_stem.share_stem(pair)}
    if len(set(sample.values())) > 1:  # Noes alone are a block list, and no sample.
        labels |= sample
    pairs = list(pairs)
    cosines = word_vectors.cosines(file, [*labels, *pairs])
    labelled, known = ([pair for pair in some if pair in cosines] for some in (labels, pairs))
    answers = np.array([labels[pair] for pair in labelled], bool)
    if min(answers.sum(), (~answers).sum()) < LEAST_LABELS:
        raise GlassvecError(
            f"{file} has the words of {answers.sum()} labelled synonym pairs and {(~answers).sum()} other pairs, and "
            f"calibration needs {LEAST_LABELS} of each. Use vectors of more words, or add same-stem --labels."
        )
    fitted, wanted = (np.array([cosines[pair] for pair in some]) for some in (labelled, known))
    return dict(zip(known, isotonic(fitted, answers, wanted).tolist(), strict=True))


def isotonic(scores: Array, labels: Array, new_scores: Array) -> Array:
    """The probabilities that PAV, fitted to labelled scores, gives to new ones."""
    means, shares = np.array(calibrate(scores, labels)).T
    return np.asarray(np.interp(new_scores, means, shares))

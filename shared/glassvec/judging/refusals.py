"""A model as its labels leave it, before the next build or refresh uses them in full."""

from pathlib import Path

import numpy as np
import orjson

from glassvec.arrays import pack
from glassvec.judging.label_file import LabelFile
from glassvec.judging.labels import LabelSet
from glassvec.model import folder
from glassvec.model.stored import SYNONYMS, StoredModel


def without_refused(stored: StoredModel, labels: LabelSet) -> StoredModel:
    """A saved copy of the result lacks those pairs too."""
    if all(labels.answers.values()):
        return stored
    pairs = labels.allowed(stored.synonyms)
    part = pack({"json": np.frombuffer(orjson.dumps(pairs, default=list), np.uint8)})
    return StoredModel(
        stored.summary | {"synonyms": len(pairs)},
        lambda: stored.model,
        lambda name: part if name == SYNONYMS else stored.read(name),
    )


def load_labelled(path: Path) -> StoredModel:
    """A model folder, less the pairs that the labels beside it refuse now."""
    stored, labels = folder.load(path), LabelFile(path)
    labels.catch_up()
    return without_refused(stored, labels)

"""The vector of a stored article, or the reason that it has none."""

import numpy as np

from glassvec.embedding import INELIGIBLE, embed
from glassvec.errors import GlassvecError
from glassvec.messages import EXPLANATIONS, Reason, VectorKind
from glassvec.query.model import Model
from glassvec.records.record import Record
from glassvec.segments import Segment


class NoVector(GlassvecError):
    def __init__(self, pmid: int, kind: VectorKind, reason: Reason) -> None:
        why = "The model knows none of its words." if reason == "no_known_terms" else EXPLANATIONS[reason]
        super().__init__(f"PMID {pmid} has no {kind} vector. {why}")
        self.reason = reason


def message_of(model: Model, record: Record, kind: VectorKind) -> bytes:
    """The message that a subscriber gets for the article with this model. Raises `NoVector`."""
    ((_, message),) = embed(model.source(kind), Segment.from_records([record], [0]), np.ones(1, bool), kind)
    if not isinstance(message, bytes):
        raise NoVector(record.pmid, kind, message)
    return message


def ineligibility(record: Record) -> Reason | None:
    """Why subscribers get no `implicit` vector of the article, whatever the model."""
    return INELIGIBLE.get(Segment.from_records([record], [0]).eligibility[0])

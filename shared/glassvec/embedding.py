"""From stored articles to vector messages. Workers and `embed` both come through here."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from glassvec.arrays import Array
from glassvec.messages import Reason
from glassvec.model.model import TermModel
from glassvec.model.vectors import SCALE
from glassvec.records.record import NO_PMID
from glassvec.segments import ELIGIBLE, NO_ABSTRACT, TOO_SHORT, Segment

INELIGIBLE: dict[int, Reason] = {NO_ABSTRACT: "no_abstract", TOO_SHORT: "too_short"}
_DECIMALS = 3


def embed(model: TermModel, segment: Segment, wanted: Array) -> Iterator[tuple[int, bytes | Reason]]:
    """For each wanted article: its index in the segment, and its message or the reason that it has none."""
    vectors = model.implicit_vectors(model.terms_of(segment.texts, wanted & (segment.eligibility == ELIGIBLE)))
    weights = (vectors.weights / SCALE).round(_DECIMALS).astype(np.float32)
    terms, starts = model.names[vectors.ids], vectors.starts.tolist()
    pmids, years, retracted = segment.pmids.tolist(), segment.years.tolist(), segment.retracted.tolist()
    for index in np.flatnonzero(wanted).tolist():
        first, end = starts[index : index + 2]
        if first == end:
            yield index, INELIGIBLE.get(segment.eligibility[index], "no_known_terms")
            continue
        message: dict[str, Any] = {
            "pmid": pmids[index],
            "model": model.number,
            "space": model.space,
            "year": years[index] or None,
            "retracted": retracted[index],
            "ids": vectors.ids[first:end],
            "terms": terms[first:end].tolist(),
            "weights": weights[first:end],
        }
        if pmids[index] == NO_PMID:
            message |= {"pmid": None, "record": int(segment.offsets[index]) + 1}
        yield index, orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY)

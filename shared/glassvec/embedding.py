"""From articles to vectors of any kind, and to their messages. Workers, `embed` and the API all come through here."""

from collections.abc import Iterator

import numpy as np
import orjson

from glassvec import vector_json
from glassvec.arrays import Array
from glassvec.errors import GlassvecError
from glassvec.messages import Reason, VectorKind
from glassvec.model.model import TermModel
from glassvec.model.vectors import SCALE, Vectors
from glassvec.records.record import NO_PMID
from glassvec.segments import ELIGIBLE, NO_ABSTRACT, TOO_SHORT, Segment
from glassvec.text.texts import Texts
from glassvec.training.pvtopic import PvTopic

Source = TermModel | PvTopic
"""What vectors are made with: a trained model for pvtopic, and the term model for the other kinds."""

INELIGIBLE: dict[int, Reason] = {NO_ABSTRACT: "no_abstract", TOO_SHORT: "too_short"}
DECIMALS: dict[VectorKind, int] = {"implicit": 3, "search": 4, "pvtopic": 4}
"""Of the weights in a message."""


def eligible(segment: Segment, kind: VectorKind) -> Array:
    """Which articles may have a vector of this kind, if the model knows any of their words."""
    return segment.eligibility == ELIGIBLE if kind == "implicit" else np.ones(len(segment), bool)


def vectors_of(model: Source, articles: Segment | Texts, wanted: Array, kind: VectorKind = "implicit") -> Vectors:
    """With float32 weights. An article that is not wanted, or that has no known term, gets an empty vector.

    So does one of a segment that is not eligible. Bare texts all are.
    """
    if isinstance(articles, Segment):
        return vectors_of(model, articles.texts, wanted & eligible(articles, kind), kind)
    if isinstance(model, PvTopic) != (kind == "pvtopic"):
        raise GlassvecError("A trained pvtopic model makes pvtopic vectors, and the term model makes the others.")
    if isinstance(model, PvTopic):
        return model.vectors(articles, wanted)
    if kind == "search":
        return model.search_vectors(articles, wanted)
    vectors = model.implicit_vectors(model.terms_of(articles, wanted))
    return vectors._replace(weights=np.divide(vectors.weights, SCALE, dtype=np.float32))


def embed(
    model: Source, segment: Segment, wanted: Array, kind: VectorKind = "implicit"
) -> Iterator[tuple[int, bytes | Reason]]:
    """For each wanted article: its index in the segment, and its message or the reason that it has none."""
    vectors = vectors_of(model, segment, wanted, kind)
    columns = [vector_json.weights(vectors, DECIMALS[kind])]
    origin: dict[str, int | str]
    if isinstance(model, PvTopic):
        origin, arrays = {"model": model.name, "space": model.name}, b'"weights":[%b'
    else:
        origin, arrays = {"model": model.number, "space": model.space}, b'"ids":[%b,"terms":[%b,"weights":[%b'
        columns[:0] = vector_json.ids_and_terms(vectors, model.vocabulary)
    template = b"%b," + arrays + b"%b}"
    is_eligible, has_vector = eligible(segment, kind), (np.diff(vectors.starts) > 0).tolist()
    pmids, years, retracted = segment.pmids.tolist(), segment.years.tolist(), segment.retracted.tolist()
    for index in np.flatnonzero(wanted).tolist():
        if not has_vector[index]:
            yield index, "no_known_terms" if is_eligible[index] else INELIGIBLE[segment.eligibility[index]]
            continue
        pmid, last = pmids[index], b""
        if pmid == NO_PMID:
            pmid, last = None, b',"record":%d' % (segment.offsets[index] + 1)
        first = orjson.dumps({"pmid": pmid, **origin, "year": years[index] or None, "retracted": retracted[index]})
        yield index, template % (first[:-1], *[column.of(index) for column in columns], last)

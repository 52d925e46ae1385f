"""The routes about terms. A term goes in the query string, where it may hold any character."""

from typing import Annotated, Any, get_args

import orjson
from fastapi import APIRouter, Query, Response

from glassvec.query.lookup import MAX_TERM
from glassvec.query.names import Metric
from glassvec.synonyms.dossier import look_up
from glassvec.synonyms.forms import as_term
from glassvec_services.api import shapes
from glassvec_services.api.context import Current, Sources

router = APIRouter(tags=["terms"])

Typed = Annotated[str, Query(max_length=MAX_TERM, description="A word or phrase, in any case.", examples=["insulin"])]
Basic = Annotated[bool, Query(description="Ask the basic model, which has words only.")]
Top = Annotated[int, Query(ge=1, le=300)]


@router.get("/term", response_model=shapes.Meant)
def term(served: Current, q: Typed, basic: Basic = False) -> Any:
    """The term that was meant, or the parts of a phrase that is no term."""
    terms = [term._asdict() for term in served.model.term(q, basic=basic)]
    return {"model": served.number, "terms": terms, "left_out": served.model.left_out(q, basic=basic)}


@router.get("/complete", response_model=shapes.Terms)
def complete(served: Current, q: Typed, top: Top = 10, basic: Basic = False) -> Any:
    """The commonest terms that start so."""
    return {"model": served.number, "terms": served.model.complete(q, top, basic=basic)}


@router.get("/related", response_model=shapes.Related)
def related(
    served: Current,
    q: Typed,
    metric: Annotated[list[Metric] | None, Query(description="It may be repeated. By default, every one.")] = None,
    top: Top = 300,
    basic: Basic = False,
) -> Response:
    """The nearest terms by each metric."""
    terms, metrics = served.model.terms(basic=basic), dict.fromkeys(metric or get_args(Metric))
    query = terms.lookup.find(q)
    nearest = {
        name: [{"term": t, "score": s, "percentile": p} for t, s, p in terms.related(query, name, top)]
        for name in metrics
    }
    # Validating 1,500 neighbours would take as long as finding them.
    return Response(orjson.dumps(term(served, q, basic) | {"related": nearest}), media_type="application/json")


@router.get("/score", response_model=shapes.Scores)
def score(served: Current, a: Typed, b: Typed, basic: Basic = False) -> Any:
    """How alike two terms are, by every metric."""
    terms, scores = served.model.terms(basic=basic), {}
    one, other = terms.lookup.find(a), terms.lookup.find(b)
    for metric in get_args(Metric):
        value = terms.score(one, other, metric)
        scores[metric] = {"score": value, "percentile": terms.percentile(one, metric, value)}
    return {
        "model": served.number,
        "a": list(map(terms.lookup.describe, one)),
        "b": list(map(terms.lookup.describe, other)),
        "left_out": terms.lookup.left_out(a) + terms.lookup.left_out(b),
        "scores": scores,
    }


@router.get("/synonyms", response_model=shapes.Synonyms)
def synonyms(served: Current, sources: Sources, q: Typed) -> Any:
    """A term's synonyms with their evidence, and the candidates that fell short or were refused."""
    labels, scored = sources.models.labels(), {}
    for entry in look_up(served.dossiers.of(as_term(q)), q):
        pair = {name: entry.pop(name) for name in ("term1", "term2", "kind")}
        scored[pair["term1"], pair["term2"]] = pair | {"probability": entry["probability"], "evidence": entry}
    published = [
        pair._asdict() | {"evidence": scored.pop(pair[:2], {}).get("evidence")}
        for pair in labels.allowed(served.model.synonyms(q))
    ]
    if not (published or scored):
        served.model.term(q)  # It raises if the term is unknown.
    return {"model": served.number, "term": as_term(q), "synonyms": published, "candidates": list(scored.values())}

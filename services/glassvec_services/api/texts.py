"""The routes about articles and other texts."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Response

from glassvec.errors import NoKnownTerms
from glassvec.messages import VectorKind
from glassvec.query.article_vectors import ineligibility, message_of
from glassvec.query.sides import as_record, compare_records
from glassvec.query.texts import Article
from glassvec.records.record import Record
from glassvec_services.api import shapes
from glassvec_services.api.context import Current, Sources

router = APIRouter(tags=["texts"])

Pmid = Annotated[int, Path(ge=1, lt=2**63)]


@router.get("/articles/{pmid}")
def article(sources: Sources, pmid: Pmid) -> shapes.Article:
    """An article as it now stands."""
    return _shown(sources.articles.record(pmid))


@router.get("/articles/{pmid}/vector", response_model=shapes.Vector)
def article_vector(served: Current, sources: Sources, pmid: Pmid, kind: VectorKind = "search") -> Response:
    """An article's vector: byte for byte the message that a subscriber gets with this model."""
    return Response(message_of(served.model, sources.articles.record(pmid), kind), media_type="application/json")


@router.post("/embed", response_model=shapes.Vector)
def embed(served: Current, body: shapes.ToEmbed) -> Any:
    """The vector of any text."""
    return served.model.embed(_plain(body.text), body.kind)


@router.post("/compare", response_model=shapes.Compared)
def compare(served: Current, sources: Sources, body: shapes.ToCompare) -> Any:
    """Every metric of two PMIDs or texts, with the terms that explain it."""
    a, b = (as_record(side if isinstance(side, int) else _plain(side), sources.articles) for side in (body.a, body.b))
    found, error = compare_records(served.model, a, b)
    if error and not body.partial:
        raise NoKnownTerms(f'{error} `"partial": true` gives those.')
    return {"model": served.number, "a": _shown(a), "b": _shown(b), **found}


def _plain(text: str | shapes.TitledText) -> str | Article:
    return text if isinstance(text, str) else Article(text.title, text.abstract)


def _shown(record: Record) -> shapes.Article:
    stored = {"ineligible": ineligibility(record)} if record.pmid else {"pmid": None}
    return shapes.Article.model_validate(record).model_copy(update=stored)

"""The routes that show what a model makes of a text: the words behind each dimension, and texts to try."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import Field

from glassvec.query import examples as drawing
from glassvec.query.highlight import NamedKind, Source, Word, highlights
from glassvec.query.sides import as_record
from glassvec.query.texts import Article
from glassvec_services.api import shapes
from glassvec_services.api.context import Current, Sources
from glassvec_services.api.judging_desk import kept

router = APIRouter(tags=["texts"])


class ToHighlight(shapes.Shape):
    text: shapes.Pmid | shapes.Text | shapes.TitledText = Field(examples=["insulin resistance in obese children"])
    """A PMID or a text. Of a string, the first line is the title."""
    kind: NamedKind = "search"


class Highlighted(shapes.Answer):
    title: str
    abstract: str
    words: list[Word]
    """Their spans count Unicode code points, where a JavaScript string counts UTF-16 units."""
    dimensions: dict[str, list[Source]]
    """For each dimension, up to 40 pairs of an index into `words` and that word's share, strongest first."""


class Examples(shapes.Answer):
    terms: list[str]
    pairs: list[list[int] | list[str]]
    """Each has two related articles by PMID or, where there are none, two texts made of a term's neighbours."""


@router.post("/highlight", response_model=Highlighted)
def highlight(served: Current, sources: Sources, body: ToHighlight) -> Any:
    """The words that produced each dimension of a text's vector, and where they stand."""
    given = Article(body.text.title, body.text.abstract) if isinstance(body.text, shapes.TitledText) else body.text
    record = as_record(given, sources.articles)
    return {"model": served.number, **vars(highlights(served.model, Article(record.title, record.abstract), body.kind))}


@router.get("/examples", response_model=Examples)
def examples(request: Request, served: Current, sources: Sources) -> Any:
    """Terms to look up and pairs to compare, from the model's own data."""
    found = kept(request, "examples", served, lambda: drawing.examples(served.model, sources.articles))
    return {"model": served.number, **vars(found)}

"""Comparing two things that may each be a PMID or a text."""

from typing import Any

from glassvec.errors import NoKnownTerms
from glassvec.query.articles import Articles, pmid_in
from glassvec.query.model import Model
from glassvec.query.texts import Article, as_article
from glassvec.records.record import NO_PMID, Record

_VECTOR_METRICS = ("search", "implicit_shared", "implicit_weighted", "implicit_cosine", "pvtopic")


def as_record(given: int | str | Article, articles: Articles) -> Record:
    """The article that a PMID names, or a text as a record with no PMID. Raises `NoArticle`."""
    if isinstance(given, str):
        given = pmid_in(given) or given
    return articles.record(given) if isinstance(given, int) else Record(NO_PMID, *as_article(given))


def compare_records(model: Model, one: Record, other: Record) -> tuple[dict[str, Any], NoKnownTerms | None]:
    """The fields of the `Comparison`. If a text has no known word, the metrics of vectors are None, with the error."""
    texts = [Article(record.title, record.abstract) for record in (one, other)]
    found = model.compare(*texts)
    if found.search_terms or all(vectors := list(model.embed_all(texts))):
        return vars(found), None
    names = (f"PMID {r.pmid}" if r.pmid else f"the {place} text" for r, place in ((one, "first"), (other, "second")))
    unknown = " or of ".join(name for name, vector in zip(names, vectors, strict=True) if not vector)
    error = NoKnownTerms(f"The model knows no word of {unknown}, so only the direct metrics apply.")
    return vars(found) | dict.fromkeys(_VECTOR_METRICS), error

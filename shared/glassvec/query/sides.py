"""Comparing two things that may each be a PMID or a text."""

from glassvec.errors import NoKnownTerms
from glassvec.query.articles import Articles, pmid_in
from glassvec.query.comparison import Comparison
from glassvec.query.model import Model
from glassvec.query.texts import Article, as_article
from glassvec.records.record import NO_PMID, Record

VECTOR_METRICS = ("search", "implicit_shared", "implicit_weighted", "implicit_cosine", "pvtopic")
"""They mean nothing if the model knows no word of a text."""


def as_record(given: int | str | Article, articles: Articles) -> Record:
    """The article that a PMID names, or a text as a record with no PMID. Raises `NoArticle`."""
    if isinstance(given, str):
        given = pmid_in(given) or given
    return articles.record(given) if isinstance(given, int) else Record(NO_PMID, *as_article(given))


def compare_records(model: Model, one: Record, other: Record) -> tuple[Comparison, NoKnownTerms | None]:
    """Every metric, and the error that says so if only the direct ones apply."""
    texts = [Article(record.title, record.abstract) for record in (one, other)]
    found = model.compare(*texts)
    if found.search_terms:
        return found, None
    names = (f"PMID {r.pmid}" if r.pmid else f"the {place} text" for r, place in ((one, "first"), (other, "second")))
    unknown = " or of ".join(name for name, vector in zip(names, model.embed_all(texts), strict=True) if not vector)
    return found, NoKnownTerms(
        f"The model knows no word of {unknown}, so only direct metrics apply."
    ) if unknown else None

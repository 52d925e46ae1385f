"""A text to embed or compare."""

from typing import NamedTuple

from glassvec.errors import GlassvecError
from glassvec.records.limits import MAX_TEXT


class Article(NamedTuple):
    title: str
    abstract: str = ""


def as_article(text: str | Article) -> Article:
    """Of plain text, the first line is the title and the rest is the abstract."""
    article = Article(*text.strip().split("\n", 1)) if isinstance(text, str) else Article(*text)
    if (size := len(article.title) + len(article.abstract)) > MAX_TEXT:
        raise GlassvecError(f"A text has at most {MAX_TEXT:,} characters, and this one has {size:,}.")
    return article

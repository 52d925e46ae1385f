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
    check_encoding(article.title + article.abstract)
    return article


def check_encoding(typed: str) -> None:
    """Python turns an argument's bad bytes into lone surrogates, which would cut a word short."""
    try:
        typed.encode()
    except UnicodeEncodeError:
        raise GlassvecError("The text is not valid UTF-8. Check the encoding of your terminal or script.") from None

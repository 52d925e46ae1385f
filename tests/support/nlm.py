"""Records written as NLM writes them."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape

from glassvec.records.record import Record

HEAD = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" "pubmed_250101.dtd">
<PubmedArticleSet>
"""
FOOT = "</PubmedArticleSet>\n"


def write_nlm_xml(path: Path, records: Iterable[Record]) -> Path:
    """Writes the records in the order given, one to a line, with gzip if the name ends in `.gz`."""
    data = (HEAD + "".join(map(record_xml, records)) + FOOT).encode()
    path.write_bytes(gzip.compress(data, 1, mtime=0) if path.suffix == ".gz" else data)
    return path


def record_xml(record: Record) -> str:
    pmid = f'<PMID Version="{record.version}">{record.pmid}</PMID>'
    if record.deleted:
        return f"<DeleteCitation>{pmid}</DeleteCitation>\n"
    year = f"<Year>{record.year}</Year>" if record.year else ""
    abstract = f"<Abstract><AbstractText>{escape(record.abstract)}</AbstractText></Abstract>"
    retracted = '<PublicationType UI="D016441">Retracted Publication</PublicationType>'
    return (
        f"<PubmedArticle><MedlineCitation>{pmid}<Article>"
        f"<Journal><JournalIssue><PubDate>{year}</PubDate></JournalIssue></Journal>"
        f"<ArticleTitle>{escape(record.title)}</ArticleTitle>{abstract if record.abstract else ''}"
        '<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType>'
        f"{retracted if record.retracted else ''}</PublicationTypeList>"
        "</Article></MedlineCitation></PubmedArticle>\n"
    )

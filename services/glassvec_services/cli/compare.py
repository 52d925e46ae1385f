"""The commands that compare articles or texts."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from glassvec_services.cli.options import SERVERS, Count, Servers, load_pvtopic
from glassvec_services.cli.sources import ArticleFiles, Folder, Input, found_files, open_articles, with_model
from glassvec_services.cli.terminal import progress, say, write_lines

if TYPE_CHECKING:
    from glassvec.query.articles import Articles
    from glassvec.records.record import Record


def compare(
    a: str,
    b: str,
    /,
    *,
    top: Count = 8,
    json: bool = False,
    pvtopic: Path | None = None,
    model: Folder = None,
    articles: ArticleFiles = (),
    servers: Servers = SERVERS,
) -> None:
    """Print every metric for two PMIDs or texts, with the terms that explain it.

    Parameters
    ----------
    a
        A PMID, or a text whose first line counts as the title.
    b
        The other.
    top
        How many terms to show for each metric.
    json
        As one JSON object, with all the terms.
    pvtopic
        A model from `glassvec train pvtopic`, for that metric.
    """
    from glassvec.messages import EXPLANATIONS
    from glassvec.query.article_vectors import ineligibility
    from glassvec.query.model import Model
    from glassvec.query.sides import compare_records

    trained = load_pvtopic(pvtopic) if pvtopic else None
    records = _records([a, b], articles, None if model or articles else servers)
    found, error = with_model(model, servers, lambda stored: compare_records(Model(stored, trained), *records))
    for record in records:
        if record.pmid and (reason := ineligibility(record)):
            say(f"Subscribers get no implicit vector of PMID {record.pmid}. {EXPLANATIONS[reason]}")
    write_lines([orjson.dumps(found)] if json else (line.encode() for line in _table(found, top)))
    if error:
        raise error


def similar(*files: Input, top: Count = 3, model: Path | None = None) -> None:
    """Print the pairs of articles in files that are most alike, as TSV, with the terms that make them so.

    Parameters
    ----------
    top
        How many nearest articles to list for each.
    model
        A model folder. By default it makes a model of the files themselves, which works from two articles up.
    """
    from glassvec.export.articles import alike_table
    from glassvec.export.tables import write_tsv
    from glassvec.model import folder
    from glassvec.query.similar import Collection
    from glassvec.records.files import read_records

    sources = (read_records(file, need_pmid=False) for file in found_files(files))
    collection = Collection(sources, folder.load(model).model if model else None, progress)
    pairs = collection.pairs(top)
    write_tsv(sys.stdout.buffer, alike_table(pairs))
    sys.stdout.buffer.flush()
    alone = len(collection.articles) - len({id(article) for pair in pairs for article in pair[:2]})
    summary = f"{len(pairs):,} pairs among {len(collection.articles):,} articles."
    say(summary + f" {alone:,} share no known term with another." * bool(alone))


def _records(typed: list[str], files: tuple[Path, ...], servers: Servers | None) -> "list[Record]":
    from glassvec.query.articles import pmid_in
    from glassvec.query.sides import as_record

    pmids = set(filter(None, map(pmid_in, typed)))
    if pmids and servers:
        from glassvec.query.live_articles import LiveArticles

        articles: Articles = LiveArticles(servers.running(otherwise="give --model DIR and --articles FILE..."))
    else:
        articles = open_articles(files if pmids else (), only=pmids)
    with closing(articles):
        return [as_record(text, articles) for text in typed]


def _table(found: dict[str, Any], top: int) -> list[str]:
    rows = [
        ("search", found["search"], [f"{d.term} {d.share:.3f}" for d in found["search_terms"]]),
        (
            "implicit weighted score",
            found["implicit_weighted"],
            [f"{d.term} {d.share:.1f}" for d in found["implicit_terms"]],
        ),
        ("implicit shared terms", found["implicit_shared"], []),
        ("implicit cosine", found["implicit_cosine"], []),
        ("shared title words", found["shared_title_words"], found["title_words"]),
        ("shared rare terms", found["shared_rare_terms"], found["rare_terms"]),
        ("longest common string", found["longest_common_string"], [repr(found["common_string"][:200])]),
        ("pvtopic", found["pvtopic"], []),
    ]
    return [
        f"{name:<24}{value:>10g}  {', '.join(terms[:top] + ['...'] * (len(terms) > top))}".rstrip()
        for name, value, terms in rows
        if value is not None
    ]


COMMANDS = compare, similar

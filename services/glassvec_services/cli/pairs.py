"""The commands about synonym pairs."""

from typing import Annotated, Literal

import orjson

from glassvec.errors import GlassvecError
from glassvec_services.cli.labels import current_labels
from glassvec_services.cli.options import FLAG_ONLY, SERVERS, Count, Servers
from glassvec_services.cli.sources import Folder, with_model
from glassvec_services.cli.terminal import write_lines


def synonyms(
    *,
    format: Annotated[Literal["tsv", "jsonl", "solr"], FLAG_ONLY] = "tsv",
    top: Annotated[Count | None, FLAG_ONLY] = None,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Print the synonym pairs.

    Parameters
    ----------
    format
        solr is the format of Solr's and Elasticsearch's synonym files.
    top
        Only this many pairs: the likeliest, and among equals those of the commonest terms.
    """
    from glassvec.synonym_files import likeliest, lines

    pairs = with_model(model, servers, lambda stored: stored.synonyms)
    pairs = current_labels(model, servers).allowed(pairs)
    if top:
        from glassvec.synonyms.dossier import article_counts

        pairs = likeliest(pairs, article_counts(with_model(model, servers, lambda stored: stored.dossier)))[:top]
    write_lines(line.encode() for line in lines(pairs, format))


def evidence(term: str, other: str | None = None, /, *, model: Folder = None, servers: Servers = SERVERS) -> None:
    """Print the counts and measures behind a pair, or behind all of a term's candidates, as JSON Lines.

    Parameters
    ----------
    term
        A word, or a phrase in quotes.
    other
        The pair's other term.
    """
    from glassvec.synonyms.dossier import look_up

    dossier = with_model(model, servers, lambda stored: stored.dossier)
    if not (found := look_up(dossier, term, other)):
        raise GlassvecError(f"No candidate pair holds {' and '.join(map(repr, filter(None, (term, other))))}.")
    write_lines(map(orjson.dumps, found))


COMMANDS = synonyms, evidence

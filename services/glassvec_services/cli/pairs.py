"""The commands about synonym pairs."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import orjson

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import SERVERS, Servers
from glassvec_services.cli.sources import Folder, with_model
from glassvec_services.cli.terminal import progress, say, write_lines

if TYPE_CHECKING:
    from collections.abc import Mapping


def synonyms(
    *, format: Literal["tsv", "jsonl", "solr"] = "tsv", model: Folder = None, servers: Servers = SERVERS
) -> None:
    """Print the synonym pairs.

    Parameters
    ----------
    format
        solr is the format of Solr's and Elasticsearch's synonym files.
    """
    from glassvec.synonym_files import lines

    pairs = with_model(model, servers, lambda stored: stored.synonyms)
    if not model:
        from glassvec.broker.labels import Labels

        with closing(Labels(servers.running())) as labels:
            labels.catch_up()
        pairs = [pair for pair in pairs if labels.answers.get(pair[:2], True)]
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


def label(file: Path, /, *, servers: Servers = SERVERS) -> None:
    """Give the running service your own judgements of pairs. Noes apply at once, the rest at the next refresh.

    Parameters
    ----------
    file
        A table of two terms and a yes or no.
    """
    from glassvec.synonyms.user_labels import answers_in, read_labels

    if not (answers := answers_in(read_labels(file))):
        raise GlassvecError(f"{file} holds no labels.")
    _send(answers, servers)
    say(f"{len(answers):,} labels are kept. Refused pairs are withdrawn, and the next refresh uses the rest.")


def block(term: str, other: str, /, *, undo: bool = False, servers: Servers = SERVERS) -> None:
    """Withdraw a pair from subscribers at once, and never publish it again.

    Parameters
    ----------
    term
        A word, or a phrase in quotes.
    other
        The pair's other term.
    undo
        Instead, forget the pair's label. The next refresh scores it like any other.
    """
    from glassvec.synonyms.candidates import in_order
    from glassvec.synonyms.forms import as_term

    terms = in_order(as_term(term), as_term(other))
    if not terms[0] or terms[0] == terms[1]:
        raise GlassvecError("Name two different terms.")
    _send({terms: None if undo else False}, servers)
    say(f"{' | '.join(terms)} {'has no label now' if undo else 'is blocked'}.")


def _send(answers: "Mapping[tuple[str, str], bool | None]", servers: Servers) -> None:
    from glassvec_services.operations import Operator

    with closing(Operator(servers.running(), progress)) as operator:
        operator.label(answers)


COMMANDS = synonyms, evidence, label, block

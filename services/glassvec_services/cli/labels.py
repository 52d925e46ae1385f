"""The commands about your own labels of synonym pairs."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import SERVERS, Servers
from glassvec_services.cli.terminal import progress, say

if TYPE_CHECKING:
    from collections.abc import Mapping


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


COMMANDS = label, block

"""The commands about your own labels of synonym pairs."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import SERVERS, Servers
from glassvec_services.cli.terminal import progress, say

if TYPE_CHECKING:
    from glassvec.broker.labels import Labels
    from glassvec.judging.label_file import LabelFile
    from glassvec.judging.labels import Label

Beside = Annotated[
    Path | None, Parameter(help="A model folder, whose labels are in DIR.labels.csv. By default, the running service.")
]


def label(file: Path, /, *, model: Beside = None, servers: Servers = SERVERS) -> None:
    """Add your own judgements of pairs. Refusals apply at once, the rest at the next refresh.

    Parameters
    ----------
    file
        A table of two terms and yes, no or antonyms, and perhaps a judge column.
    """
    from glassvec.synonyms.user_labels import read_judged

    if not (found := read_judged(file)):
        raise GlassvecError(f"{file} holds no labels.")
    then = _add(found, model, servers)
    say(f"{len(found):,} labels are kept. Refused pairs are withdrawn, and {then} uses the rest.")


def labels(*, model: Beside = None, servers: Servers = SERVERS) -> None:
    """Print every judge's labels as CSV, which `label` and `build --labels` read."""
    from glassvec.judging.label_file import as_table

    sys.stdout.buffer.write(as_table(current_labels(model, servers)))


def block(term: str, other: str, /, *, undo: bool = False, model: Beside = None, servers: Servers = SERVERS) -> None:
    """Withdraw a pair from subscribers at once, whatever its judges say, and never publish it again.

    Parameters
    ----------
    term
        A word, or a phrase in quotes.
    other
        The pair's other term.
    undo
        Instead, take the block back. The pair's judges decide again, or else its score at the next refresh.
    """
    from glassvec.judging.labels import Label

    blocked = Label.of(term, other, None if undo else "no")
    _add([blocked], model, servers)
    say(f"{blocked.term1} | {blocked.term2} is {'not blocked now' if undo else 'blocked'}.")


def current_labels(model: Path | None, servers: Servers) -> "Labels | LabelFile":
    """Those of a model folder, or of the running service."""
    with closing(_file_of(model) if model else _topic_of(servers)) as found:
        found.catch_up()
    return found


def _topic_of(servers: Servers) -> "Labels":
    from glassvec.broker.labels import Labels

    return Labels(servers.running(otherwise="give --model DIR"))


def _file_of(model: Path) -> "LabelFile":
    from glassvec.judging.label_file import LabelFile
    from glassvec.model import folder

    folder.load(model)  # A mistyped name must not start a file of its own.
    return LabelFile(model)


def _add(new: "list[Label]", model: Path | None, servers: Servers) -> str:
    """Returns what will use them."""
    if model:
        (file := _file_of(model)).add(new)
        return f"`build --labels {file.path}`"
    from glassvec_services.operations import Operator

    with closing(Operator(servers.running(otherwise="give --model DIR"), progress)) as operator:
        operator.label(new)
    return "the next refresh"


COMMANDS = label, labels, block

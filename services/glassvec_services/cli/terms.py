"""The commands that measure how alike terms are."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec.query.names import DEFAULT_METRIC, Metric
from glassvec_services.cli.options import SERVERS, Count, Servers
from glassvec_services.cli.sources import Folder, with_model
from glassvec_services.cli.terminal import say, write_lines

if TYPE_CHECKING:
    from glassvec.model.stored import StoredModel

Basic = Annotated[bool, Parameter(help="Ask the basic model, which has words only.")]


def related(
    *term: str,
    metric: Metric = "cosine",
    top: Count = 20,
    basic: Basic = False,
    json: bool = False,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """List the terms nearest to a word or phrase, each with its score and percentile.

    Parameters
    ----------
    term
        The word or phrase.
    metric
        How nearness is measured.
    top
        How many to list.
    json
        As JSON Lines of {"term", "score", "percentile"}.
    """
    from glassvec.query.model import Model

    if not (typed := " ".join(term)).strip():
        raise GlassvecError("Name a word or phrase.")

    parts, neighbours = with_model(
        model,
        servers,
        lambda stored: (
            (asked := Model(stored)).term(typed, basic=basic),
            asked.related(typed, metric, top, basic=basic),
        ),
    )
    if len(parts) > 1:
        say(f"{typed!r} is no term, so it is composed of {' + '.join(part.term for part in parts)}.")
    if not neighbours:
        say(f"No term is near {typed!r} by this metric.")
    elif json:
        write_lines(orjson.dumps(neighbour._asdict()) for neighbour in neighbours)
    else:
        width = max(len(neighbour.term) for neighbour in neighbours)
        write_lines(f"{name:<{width}}  {value:9.3f}  {rank:7.3f}%".encode() for name, value, rank in neighbours)


def score(
    pairs: Path,
    /,
    *,
    metric: Metric = DEFAULT_METRIC,
    basic: Basic = False,
    percentiles: bool = False,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Print a table of pairs of terms as TSV, with their score as a last column. It is empty for an unknown term.

    Parameters
    ----------
    pairs
        A table whose header names the columns term1 and term2. - is standard input.
    metric
        How nearness is measured.
    percentiles
        Before the score, add the share of all terms that score lower with term1.
    """
    from glassvec.query.model import Model
    from glassvec.query.pair_table import read_pair_table

    table = read_pair_table(pairs)

    def added_cells(stored: "StoredModel") -> list[list[str]]:
        asked, rows = Model(stored), []
        if percentiles:
            asked.terms(basic=basic).similarity.index()
        for one, other in table.pairs:
            value = asked.score(one, other, metric, basic=basic)
            rank = asked.percentile(one, value, metric, basic=basic) if percentiles and value is not None else None
            rows.append(["" if number is None else str(number) for number in [rank] * percentiles + [value]])
        return rows

    added = with_model(model, servers, added_cells)
    rows = zip([table.header, *table.rows], [["percentile"] * percentiles + [metric], *added], strict=True)
    write_lines("\t".join(row + cells).encode() for row, cells in rows)
    say(f"{sum(bool(cells[-1]) for cells in added):,} of {len(added):,} pairs have a score.")


COMMANDS = related, score

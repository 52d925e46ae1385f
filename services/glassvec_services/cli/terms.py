"""The commands that measure how alike terms are."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec.query.names import DEFAULT_METRIC, FileMetric
from glassvec_services.cli.options import SERVERS, Count, Servers
from glassvec_services.cli.sources import Folder, with_model
from glassvec_services.cli.terminal import say, write_lines

if TYPE_CHECKING:
    from glassvec.model.stored import StoredModel
    from glassvec.query.terms import Neighbour, Terms
    from glassvec.query.word2vec import Word2Vec

Basic = Annotated[bool, Parameter(help="Ask the basic model, which has words only.")]
WordVectors = Annotated[Path | None, Parameter(help="For the metric word2vec: vectors in word2vec's format.")]


def related(
    *term: str,
    metric: FileMetric = "cosine",
    top: Count = 20,
    basic: Basic = False,
    word_vectors: WordVectors = None,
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

    _check_file(metric, word_vectors)

    def ask(stored: "StoredModel") -> tuple[list[str], list[str], list["Neighbour"]]:
        terms = Model(stored).terms(basic=basic)
        if metric == "word2vec":
            return [], [], _word2vec(word_vectors, [typed], terms).related(typed, top)
        query = terms.lookup.find(typed)
        parts = [terms.vocabulary.terms[part] for part in query]
        return parts, terms.lookup.left_out(typed), terms.related(query, metric, top)

    parts, left_out, neighbours = with_model(model, servers, ask)
    if len(parts) > 1 or left_out:
        without = f", without the {' and '.join(left_out)}" if left_out else ""
        say(f"{typed!r} is no term, so it is composed of {' + '.join(parts)}{without}.")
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
    metric: FileMetric = DEFAULT_METRIC,
    basic: Basic = False,
    word_vectors: WordVectors = None,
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

    _check_file(metric, word_vectors)
    table = read_pair_table(pairs)
    shortened: list[str] = []

    def added_cells(stored: "StoredModel | None") -> list[list[str]]:
        terms = Model(stored).terms(basic=basic) if stored else None
        if terms and metric != "word2vec":
            scored = _scored(table.pairs, values := terms.score_all(table.pairs, metric))
            typed = dict.fromkeys(chain.from_iterable(pair for pair, _ in scored))
            shortened[:] = filter(terms.lookup.left_out, typed)
            ranks = iter(terms.percentiles([(one, value) for (one, _), value in scored], metric) if percentiles else ())
        else:
            word2vec = _word2vec(word_vectors, chain.from_iterable(table.pairs), terms)
            scored = _scored(table.pairs, values := [word2vec.score(*pair) for pair in table.pairs])
            ranks = (word2vec.percentile(one, value) for (one, _), value in scored)
        return [
            [""] * (1 + percentiles) if value is None else [*([str(next(ranks))] if percentiles else []), str(value)]
            for value in values
        ]

    needs_model = metric != "word2vec" or percentiles
    added = with_model(model, servers, added_cells) if needs_model else added_cells(None)
    rows = zip([table.header, *table.rows], [["percentile"] * percentiles + [metric], *added], strict=True)
    write_lines("\t".join(row + cells).encode() for row, cells in rows)
    say(f"{sum(bool(cells[-1]) for cells in added):,} of {len(added):,} pairs have a score.")
    if shortened:
        examples = ", ".join(map(repr, shortened[:5])) + f" and {len(shortened) - 5:,} more" * (len(shortened) > 5)
        say(f"These are no terms, and were scored without their number or letter: {examples}.")


def _scored(pairs: list[tuple[str, str]], values: list[float | None]) -> list[tuple[tuple[str, str], float]]:
    return [(pair, value) for pair, value in zip(pairs, values, strict=True) if value is not None]


def _check_file(metric: FileMetric, file: Path | None) -> None:
    if metric == "word2vec" and not file:
        raise GlassvecError("--metric word2vec needs --word-vectors FILE. `glassvec train word2vec` makes one.")
    if file and metric != "word2vec":
        say(f"The metric is {metric}. Only --metric word2vec uses --word-vectors.")


def _word2vec(file: Path | None, typed: Iterable[str], terms: "Terms | None") -> "Word2Vec":
    from glassvec.query.word2vec import Word2Vec

    assert file
    return Word2Vec(file, typed, terms)


COMMANDS = related, score

"""The command that compares two texts."""

from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from glassvec_services.cli.options import SERVERS, Count, Servers
from glassvec_services.cli.sources import Folder, with_model
from glassvec_services.cli.terminal import write_lines

if TYPE_CHECKING:
    from glassvec.query.comparison import Comparison


def compare(
    a: str,
    b: str,
    /,
    *,
    top: Count = 8,
    json: bool = False,
    pvtopic: Path | None = None,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Print every metric for two texts, with the terms that explain it.

    Parameters
    ----------
    a
        A text. Its first line counts as the title.
    b
        The other.
    top
        How many terms to show for each metric.
    json
        As one JSON object, with all the terms.
    pvtopic
        A model from `glassvec train pvtopic`, for that metric.
    """
    from glassvec.query.model import Model
    from glassvec.training.pvtopic import PvTopic

    trained = PvTopic.load(pvtopic) if pvtopic else None
    found = with_model(model, servers, lambda stored: Model(stored, trained).compare(a, b))
    write_lines([orjson.dumps(found)] if json else (line.encode() for line in _table(found, top)))


def _table(found: "Comparison", top: int) -> list[str]:
    rows = [
        ("search", found.search, [f"{d.term} {d.share:.3f}" for d in found.search_terms]),
        ("implicit weighted score", found.implicit_weighted, [f"{d.term} {d.share:.1f}" for d in found.implicit_terms]),
        ("implicit shared terms", found.implicit_shared, []),
        ("implicit cosine", found.implicit_cosine, []),
        ("shared title words", found.shared_title_words, found.title_words),
        ("shared rare terms", found.shared_rare_terms, found.rare_terms),
        ("longest common string", found.longest_common_string, [repr(found.common_string[:200])]),
        ("pvtopic", found.pvtopic, []),
    ]
    return [
        f"{name:<24}{value:>10g}  {', '.join(terms[:top] + ['...'] * (len(terms) > top))}".rstrip()
        for name, value, terms in rows
        if value is not None
    ]


COMMANDS = (compare,)

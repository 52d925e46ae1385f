"""Results as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from math import isnan

from glassvec.arrays import Array, Arrays
from glassvec.evaluation.statistics import observed, spearman


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """The lines, and an empty one after them."""
    lines = [map(_cell, header), ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return [*(f"| {' | '.join(cells)} |" for cells in lines), ""]


def triangle(title: str, columns: Arrays, measure: Callable[[Array, Array], object]) -> list[str]:
    """A cell for each two of the columns."""
    names = list(columns)
    rows = (
        [name, *[""] * place, *(measure(columns[name], columns[other]) for other in names[place + 1 :])]
        for place, name in enumerate(names[:-1])
    )
    return table([title, *names[1:]], rows)


def correlations(title: str, columns: Arrays) -> list[str]:
    return triangle(title, columns, lambda one, other: observed(spearman, one, other))


def p_value(value: float) -> str:
    return "none" if isnan(value) else "<0.0001" if value < 0.0001 else f"{value:.4f}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "none" if isnan(value) else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value).replace("|", "\\|")

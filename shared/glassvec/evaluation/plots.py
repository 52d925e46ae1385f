"""The comparisons of term metrics and of article vectors as pictures."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from glassvec.evaluation.statistics import Estimates

_COLUMNS = 4


def save_intervals(file: Path, panels: Sequence[tuple[str, Estimates]], ours: str) -> None:
    """A panel for each data set, with a point and an interval for each method."""
    columns, rows = min(len(panels), _COLUMNS), -(-len(panels) // _COLUMNS)
    figure = Figure((1.5 + 3 * columns, 3 * rows), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes, (title, estimates) in zip(grid, panels, strict=False):
        for place, method in enumerate(estimates.values):
            value, low, high = estimates.interval(method)
            colour = "tab:blue" if method == ours else "dimgrey"
            axes.hlines(-place, low, high, colour)
            axes.plot(value, -place, "o", color=colour)
        axes.set_yticks(range(0, -len(estimates.values), -1), list(estimates.values))
        axes.set_title(title, fontsize="medium", parse_math=False)
        axes.grid(axis="x", alpha=0.3)
    for axes in grid[len(panels) :]:
        axes.remove()
    figure.supxlabel("Higher is better. Lines are 95% bootstrap intervals.", fontsize="medium")
    figure.savefig(file, dpi=120)

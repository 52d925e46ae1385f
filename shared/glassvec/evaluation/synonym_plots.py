"""A comparison of synonym methods as pictures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from glassvec.evaluation.calibration import REGRESSIONS
from glassvec.evaluation.synonyms import Comparison
from glassvec.synonyms.scorer import CUT

_BINS = 10


def save_plots(comparison: Comparison, folder: Path) -> None:
    for name, draw in (("precision-recall", _precision_recall), ("calibration", _calibration)):
        figure = draw(comparison)
        figure.suptitle(f"{comparison.name}: {len(comparison.labels):,} labelled pairs")
        figure.savefig(folder / f"{comparison.name}-{name}.png", dpi=120)


def _precision_recall(comparison: Comparison) -> Figure:
    figure = Figure((6, 4.5), layout="constrained")
    axes = figure.subplots()
    for method, scores in comparison.scores.items():
        precision, recall, _ = precision_recall_curve(comparison.labels, scores)
        axes.step(recall, precision, where="post", label=method)
    axes.axhline(comparison.labels.mean(), color="grey", linestyle=":", label="chance")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1))
    figure.legend(loc="outside lower center", ncols=5, fontsize="small")
    return figure


def _calibration(comparison: Comparison) -> Figure:
    """A panel for each method, as their scores mean different things."""
    labels, count = comparison.labels, len(comparison.scores)
    figure = Figure((2.5 + 3 * count, 4), layout="constrained")
    panels = figure.subplots(1, count, sharey=True, squeeze=False)[0]
    for axes, (method, scores) in zip(panels, comparison.scores.items(), strict=True):
        grid = np.linspace(scores.min(), scores.max(), 300)
        for name, regression in REGRESSIONS.items():
            axes.plot(grid, regression(scores, labels, grid), label=name)
        bins = np.array_split(np.argsort(scores), _BINS)
        axes.plot([scores[b].mean() for b in bins], [labels[b].mean() for b in bins], "k.", label="labels, in tenths")
        axes.axhline(CUT, color="grey", linestyle=":", label=f"cut at {CUT}")
        axes.set(title=method, xlabel="Score", ylim=(-0.02, 1.02))
    panels[0].set_ylabel("Probability of synonyms")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure

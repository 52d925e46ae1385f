"""Tables 8 and 9 of Smalheiser and Bonifield: do the text metrics tell one author's articles from others'?"""

from collections.abc import Iterator

import numpy as np

from glassvec.arrays import Array, Arrays
from glassvec.evaluation.articles import Result
from glassvec.evaluation.statistics import Estimates, area_under_roc, ratio_of_means, t_test
from glassvec.evaluation.tables import correlations, p_value, table
from glassvec.progress import Progress, silent
from glassvec.query.model import Model
from glassvec.query.texts import Article

_COMPARED = "shared_title_words", "longest_common_string", "shared_rare_terms", "implicit_shared", "implicit_weighted"


def text_metrics(model: Model, result: Result, progress: Progress = silent) -> Arrays:
    """For each pair of the task: what `compare` gives."""
    articles = [Article(article.title, article.abstract) for article in result.task.articles]
    pairs, rows = result.task.pairs.tolist(), []
    with progress(f"{result.task.name}: text metrics", len(pairs)) as advance:
        for one, other in pairs:
            comparison = model.compare(articles[one], articles[other])
            rows.append([getattr(comparison, name) for name in _COMPARED])
            advance(1)
    metrics = {name.replace("_", " "): column for name, column in zip(_COMPARED, np.array(rows).T, strict=True)}
    return metrics | {name: result.scores[name] for name in ("pvtopic", "search") if name in result.scores}


def report(name: str, metrics: Arrays, labels: Array, draws: int) -> Iterator[str]:
    """Lines of Markdown."""
    same = labels > 0
    ratios, areas = (Estimates.of(statistic, metrics, labels, draws) for statistic in (ratio_of_means, area_under_roc))
    counts = f"{same.sum():,} pairs have the same author and {(~same).sum():,} do not."
    yield from [f"## {name}", "", f"{counts} Coverage is the share of pairs whose score is not 0.", ""]
    header = ["Same: mean (SD)", "Coverage", "Other: mean (SD)", "Coverage", "Discrimination ratio", "t-test", "AUC"]
    rows = []
    for metric, scores in metrics.items():
        samples = scores[same], scores[~same]
        summaries = [cell for sample in samples for cell in _summary(sample)]
        rows.append([metric, *summaries, ratios.interval(metric), p_value(t_test(*samples)), areas.interval(metric)])
    yield from table(["Metric", *header], rows)
    for sample, chosen in {"same author": same, "other author": ~same, "all pairs": same | ~same}.items():
        yield from correlations(f"Spearman: {sample}", {metric: scores[chosen] for metric, scores in metrics.items()})


def _summary(scores: Array) -> list[str]:
    return [f"{scores.mean():,.2f} ({scores.std(ddof=int(len(scores) > 1)):,.2f})", f"{np.mean(scores != 0):.1%}"]

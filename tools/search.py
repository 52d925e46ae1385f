"""Measure the search vector on held-out articles: what each tuned number is worth, and what a model's age costs.

The held-out file is JSON Lines with `mesh` and `authors`. Its articles are left out of the models.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain, combinations, islice
from pathlib import Path

import numpy as np
import orjson
from cyclopts import App
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize

from glassvec.batch import Corpus, build
from glassvec.embedding import vectors_of
from glassvec.evaluation import gold
from glassvec.evaluation.methods import Keywords
from glassvec.evaluation.retrieval import MIN_RELEVANT, Embedded, Task, heading_task, pair_task, topic_task
from glassvec.evaluation.statistics import area_under_roc
from glassvec.evaluation.tables import table
from glassvec.messages import VectorKind
from glassvec.model.model import TermModel
from glassvec.model.search import RECIPE
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import Vectors
from glassvec.records.files import read_records
from glassvec.records.record import NO_PMID, Record
from glassvec.text.texts import tokenize

KINDS: tuple[VectorKind, ...] = "search", "implicit"
MESH_ARTICLES, TOPICS, QUERIES, STRANGERS = 3000, 100, 300, 10

app = App(help=__doc__)


class Trials:
    """Four tasks over one list of texts."""

    def __init__(self, held_out: Path) -> None:
        self.random = np.random.default_rng(0)
        self.articles = list(read_records(held_out))
        rows = [orjson.loads(line) for line in held_out.read_bytes().splitlines()]
        self.indexed = [place for place, row in enumerate(rows) if len(row["mesh"]) >= gold.MIN_HEADINGS]
        headed = defaultdict(set)
        for place in self.indexed:
            for heading in rows[place]["mesh"]:
                headed[heading].add(place)
        subjects = {name: headed[name] for name in sorted(headed) if self._is_subject(name, headed[name])}
        self.tasks = [
            self._topics(list(subjects.values())),
            self._authors([row["authors"] for row in rows]),
            self._neighbours([frozenset(rows[place]["mesh"]) for place in self.indexed[:MESH_ARTICLES]]),
            self._queries(subjects),
        ]
        self.texts = tokenize((article.title, article.abstract) for article in self.articles)
        self.all = np.ones(len(self.articles), bool)

    def scores(self, rows: Embedded) -> list[float]:
        scored = ((task, task.score(rows)) for task in self.tasks)
        return [float(task.statistic(values, task.truth, np.ones((1, len(values))))[0]) for task, values in scored]

    def _is_subject(self, heading: str, places: set[int]) -> bool:
        named = sum(heading[:5].lower() in self.articles[place].title.lower() for place in places)
        return MIN_RELEVANT <= len(places) <= 300 and 3 * named >= len(places)

    def _topics(self, subjects: list[set[int]]) -> Task:
        """An article with both of two headings is relevant. One with either alone is a near miss."""
        found = [(a, b) for a, b in combinations(subjects, 2) if MIN_RELEVANT <= len(a & b) <= min(len(a), len(b)) / 2]
        chosen = (found[index] for index in self.random.permutation(len(found))[:TOPICS])
        return topic_task("Topics", self.articles, [{at: at in a & b for at in sorted(a | b)} for a, b in chosen])

    def _authors(self, authors: list[list[str]]) -> Task:
        """Two articles by one rare name, against pairs of the same articles by different names."""
        written, initials, pairs = defaultdict(list), defaultdict(set), {}
        for place, names in enumerate(authors):
            for name in dict.fromkeys(names):
                written[name].append(place)
                initials[name.rpartition(" ")[0]].add(name)
        for name, (first, *later) in written.items():
            if later and len(initials[name.rpartition(" ")[0]]) == 1:
                pairs[first] = later[0]
        same = np.array(list(pairs.items()))
        others = [np.stack([same[:, 0], self.random.permutation(same[:, 1])], axis=1) for _ in range(STRANGERS)]
        every = np.concatenate([same, *others])
        return pair_task("Authors", "AUC", self.articles, every, np.arange(len(every)) < len(same), area_under_roc)

    def _neighbours(self, headings: list[frozenset[str]]) -> Task:
        places = self.indexed[: len(headings)]
        task = heading_task([self.articles[place] for place in places], headings)
        return replace(task, score=lambda rows: task.score(Embedded(*(side[places] for side in rows))))

    def _queries(self, subjects: dict[str, set[int]]) -> Task:
        """The name of a heading should find its articles."""
        names, first = self.random.permutation(list(subjects))[:QUERIES].tolist(), len(self.articles)
        self.articles += [Record(NO_PMID, name) for name in names]
        relevant = np.array([np.isin(self.indexed, list(subjects[name])) for name in names])

        def score(rows: Embedded) -> np.ndarray:
            scores = (rows.queries[first:] @ rows.documents[self.indexed].T).toarray()
            hits = np.take_along_axis(relevant, np.argsort(-scores, axis=1, kind="stable"), axis=1)
            return np.asarray((hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)).mean(axis=1, where=hits))

        return Task("Queries", "MAP", f"{len(names)} queries", self.articles, score, np.zeros(len(names)))

    def show(self, columns: Sequence[str], rows: Iterator[list[str]]) -> None:
        print(*table([*columns, *(f"{task.name}, {task.size}" for task in self.tasks)], rows), sep="\n")


def models_of(corpus: Sequence[Path], trials: Trials) -> Callable[[float], TermModel]:
    """Builds a model of the first share of the articles."""
    unseen = {article.pmid for article in trials.articles}
    records = [record for record in chain.from_iterable(map(read_records, corpus)) if record.pmid not in unseen]
    settings = ModelSettings(synonyms=False)
    return lambda share: build(Corpus([islice(records, int(share * len(records)))]).job(settings)).model


def matrix(vectors: Vectors, model: TermModel, columns: dict[str, int]) -> csr_array:
    """Builds number their terms differently, so columns go by the text. Other terms share the last one."""
    places = np.array([columns.get(term, len(columns)) for term in model.vocabulary.terms])
    shape = len(vectors.starts) - 1, len(columns) + 1
    return normalize(csr_array((vectors.weights, places[vectors.ids], vectors.starts), shape))


@app.command
def tune(held_out: Path, *corpus: Path) -> None:
    """Score the recipe, and each of its numbers halved and doubled."""
    trials = Trials(held_out)
    model = models_of(corpus, trials)(1)
    found, changes = model.counts_of(trials.texts, trials.all), asdict(RECIPE).items()
    recipes = {f"{k} {v * by:.3g}": replace(RECIPE, **{k: v * by}) for k, v in changes for by in (0.5, 2)}

    def rows() -> Iterator[tuple[str, Embedded]]:
        yield "TF-IDF", Keywords(model.settings.stopwords, {}, 0).plain_tf_idf(trials.articles)
        for name, recipe in {"search": RECIPE, **recipes}.items():
            yield name, Embedded.alike(matrix(model.searcher(recipe).vectors(found), model, model.vocabulary.ids))

    trials.show(["Vector"], ([name, *(f"{value:.4f}" for value in trials.scores(row))] for name, row in rows()))


@app.command
def stability(held_out: Path, *corpus: Path, shares: tuple[float, ...] = (1 / 1.001, 0.8, 0.5)) -> None:
    """Query with the whole corpus's model, in stores whose vectors come from models of a share of it."""
    trials = Trials(held_out)
    model, *earlier = map(models_of(corpus, trials), (1, *shares))
    is_old, first_query = trials.random.random(len(trials.all)) < 0.5, -len(trials.tasks[-1].truth)

    def rows(kind: VectorKind) -> Iterator[list[str]]:
        fresh, *olds = (
            matrix(vectors_of(one, trials.texts, trials.all, kind), one, model.vocabulary.ids)
            for one in (model, *earlier)
        )
        best = np.array(trials.scores(Embedded.alike(fresh)))
        for share, old in zip(shares, olds, strict=True):
            kept = ((old > 0) * (fresh > 0)).sum(axis=1)[:first_query] / np.diff(old.indptr)[:first_query].clip(1)
            mixed = diags_array(1.0 * is_old) @ old + diags_array(1.0 * ~is_old) @ fresh
            for name, store in ("old", old), ("mixed", mixed):
                changes = trials.scores(Embedded(fresh, store)) / best - 1
                yield [kind, f"{share:.1%}", f"{kept.mean():.2%}", name, *(f"{change:+.1%}" for change in changes)]

    trials.show(["Vector", "Articles seen", "Dimensions kept", "Store"], chain.from_iterable(map(rows, KINDS)))


if __name__ == "__main__":
    app()

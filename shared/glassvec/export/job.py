"""One export: which data sets, and where each comes from."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from glassvec.batch import Corpus
from glassvec.broker.labels import Labels
from glassvec.client.stamp import STAMP_FILE
from glassvec.deployment import Deployment, Topic
from glassvec.errors import GlassvecError
from glassvec.export import tables, target
from glassvec.export.articles import embedded, vector_table
from glassvec.export.names import ARTICLE_SETS, DATA_SETS, TERM_SETS, DataSet, Format
from glassvec.export.snapshot import Snapshot
from glassvec.export.tables import CREDIT, Table
from glassvec.export.terms import TermTables, synonym_table
from glassvec.judging.refusals import load_labelled, without_refused
from glassvec.messages import VECTOR_TOPICS
from glassvec.model import folder as model_folder
from glassvec.model.stored import StoredModel
from glassvec.progress import Progress, silent
from glassvec.store.connection import Store
from glassvec.store.models import from_published
from glassvec.training.pvtopic import PvTopic

_NOTICE = """\
Written by glassvec on {exported:%Y-%m-%d}. export.json lists the contents.

The data is derived from PubMed. {credit}
It is a snapshot, and does not reflect the most current or accurate data available from NLM.
"""


@dataclass(frozen=True, kw_only=True)
class Export:
    source: Path | Deployment
    """A model folder, or the running service."""
    only: Sequence[DataSet] = ()
    """With none, all that the source has."""
    without: Sequence[DataSet] = ()
    articles: Sequence[Path] = ()
    """Files to embed. Without them, article vectors come from the service's topics."""
    pvtopic: PvTopic | None = None
    format: Format = "parquet"
    basic: bool = False
    top: int = 300
    progress: Progress = silent
    say: Callable[[str], None] = lambda _: None
    """Is told of each table as it is finished, and of what may take long."""

    def write(self, folder: Path) -> None:
        target.check(folder, [*self.articles, *([self.source] if isinstance(self.source, Path) else [])])
        names = self._chosen()
        topics = {name: topic for name in names if (topic := self._topic(name))}
        # The topics come before the model, so that no vector is of a later one.
        snapshot = None
        if topics and isinstance(self.source, Deployment):
            snapshot = Snapshot(self.source, list(topics.values()))
            if not self.only:  # Kinds that the service does not send.
                names = [n for n in names if n not in ARTICLE_SETS or n not in topics or snapshot.spaces[topics[n]]]
            if snapshot.spaces.keys() - {"synonyms"} and not any(snapshot.spaces.values()):
                self.say("The service has sent no article vectors yet. `glassvec refresh` waits for them.")
        rows: dict[str, int] = {}
        manifest: dict[str, Any] = {"exported": datetime.now(UTC).replace(microsecond=0), "credit": CREDIT}
        with target.replacing(folder, manifest) as (new, scratch):
            stored = self._model((new if "model" in names else scratch) / "model")
            corpus = Corpus.read(self.articles, self.progress) if self.articles else None
            for name in (name for name in names if name != "model"):
                file = f"{'basic-' * (self.basic and name in TERM_SETS)}{name}.{self.format}"
                if name == "term-scores" and not self.only:
                    self.say(f"{file} is next, and is the slow one. `--without term-scores` leaves it out.")
                rows[file] = tables.write(new / file, self._table(name, stored, corpus, snapshot), self.format)
                self.say(f"{file}: {rows[file]:,} rows")
            if snapshot:
                (new / STAMP_FILE).write_text(snapshot.stamp([topics[n] for n in names if n in topics]).to_json())
            (new / "README.txt").write_text(_NOTICE.format(**manifest))
            manifest.update(model=stored.summary, rows=rows)

    def _chosen(self) -> list[DataSet]:
        lacks = {name: self._lack(name) for name in DATA_SETS}
        for name in (name for name in self.only if lacks[name]):
            raise GlassvecError(f"{name} needs {lacks[name]}.")
        names = [name for name in DATA_SETS if name in self.only or not (self.only or lacks[name])]
        is_copy = isinstance(self.source, Path) and not self.only
        if not (names := [name for name in names if name not in self.without and not (is_copy and name == "model")]):
            raise GlassvecError("--without leaves nothing to export.")
        if self.articles and ARTICLE_SETS.keys().isdisjoint(names):
            raise GlassvecError("--articles is for article vectors, and this export names none.")
        return names

    def _lack(self, name: DataSet) -> str | None:
        if name not in ARTICLE_SETS or self._topic(name):
            return None
        if not self.articles:
            return "--articles FILE..., as a model folder holds no articles"
        return "--pvtopic FILE" if ARTICLE_SETS[name] == "pvtopic" and not self.pvtopic else None

    def _topic(self, name: DataSet) -> Topic | None:
        """The topic that a data set is read from, if any."""
        if isinstance(self.source, Path):
            return None
        if name in ARTICLE_SETS and not self.articles:
            return VECTOR_TOPICS[ARTICLE_SETS[name]]
        return "synonyms" if name == "synonyms" else None

    def _model(self, copy: Path) -> StoredModel:
        """The service's model is copied first, so that no refresh can take it away."""
        if isinstance(self.source, Path):
            stored = load_labelled(self.source)
            if "model" in self.only:
                model_folder.save(copy, stored)
            return stored
        with closing(Store(self.source)) as store, closing(Labels(self.source)) as labels:
            labels.catch_up()
            from_published(store, lambda stored: model_folder.save(copy, without_refused(stored, labels)))
        return model_folder.load(copy)

    def _table(self, name: DataSet, stored: StoredModel, corpus: Corpus | None, snapshot: Snapshot | None) -> Table:
        if name == "synonyms":
            return synonym_table(snapshot.synonyms() if snapshot else stored.synonyms)
        if name in TERM_SETS:
            terms = TermTables(stored, self.progress, basic=self.basic)
            if name == "term-scores":
                return terms.scores(self.top)
            return terms.vocabulary() if name == "vocabulary" else terms.vectors()
        kind = ARTICLE_SETS[name]
        if corpus is not None:
            source = self.pvtopic if kind == "pvtopic" and self.pvtopic else stored.model
            return vector_table(kind, embedded(source, corpus, kind, self.progress))
        assert snapshot is not None
        topic = VECTOR_TOPICS[kind]
        return vector_table(kind, snapshot.vectors(topic, self.progress), snapshot.spaces[topic])

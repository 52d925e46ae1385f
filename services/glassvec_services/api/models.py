"""The model that the API answers with, and moving to the next."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from glassvec.errors import GlassvecError
from glassvec.judging.label_file import LabelFile
from glassvec.judging.labels import LabelSet
from glassvec.messages import VECTOR_KINDS, VectorKind
from glassvec.model import folder
from glassvec.query.article_vectors import NoVector, message_of
from glassvec.query.dossiers import Dossiers
from glassvec.query.model import Model
from glassvec.records.record import Record
from glassvec.segments import MIN_WORDS
from glassvec.training.pvtopic import PvTopic
from glassvec_services.api.errors import Refusal
from glassvec_services.api.shapes import Stream
from glassvec_services.service import log


@dataclass(frozen=True)
class Served:
    model: Model
    published: float
    """When, in seconds since 1970."""

    @property
    def number(self) -> int:
        return int(self.model.summary["model"])

    @property
    def kinds(self) -> list[VectorKind]:
        return [kind for kind in VECTOR_KINDS if kind != "pvtopic" or self.model.pvtopic]

    @cached_property
    def dossiers(self) -> Dossiers:
        return Dossiers(self.model.stored.dossier)

    def warm(self) -> None:
        self.model.warm()
        self.dossiers.of("")
        text = " ".join(common.term for common in self.model.complete("", MIN_WORDS))
        for kind in self.kinds:
            with suppress(NoVector):
                message_of(self.model, Record(1, text, text), kind)


class Models:
    """Requests read `served`. One thread calls `look` again and again, and so replaces it."""

    def __init__(self, pvtopic: PvTopic | None = None) -> None:
        self.served: Served | None = None
        self.is_loading = True
        """Until there is a model, or it is known that there is none."""
        self._pvtopic = pvtopic

    def current(self) -> Served:
        if self.served is None:
            why = "It is being loaded." if self.is_loading else "Feed some records and run `glassvec refresh`."
            raise Refusal(503, "no_model", f"There is no model yet. {why}")
        return self.served

    def look(self) -> None:
        """Move to a newer model, if there is one."""

    def labels(self) -> LabelSet:
        """Users' labels, which may be newer than the model."""
        return LabelSet()

    def stream(self) -> Stream | None:
        """What the running service has done since the model."""
        return None

    def _take_over(self, served: Served) -> None:
        served.warm()
        self.served, self.is_loading = served, False
        log.info("The API answers with model {model}: {articles:,} articles.".format(**served.model.summary))


class FolderModels(Models):
    def __init__(self, path: Path, pvtopic: PvTopic | None = None) -> None:
        super().__init__(pvtopic)
        self._path, self._seen, self._labels = path, (0, 0.0), LabelFile(path)

    def labels(self) -> LabelSet:
        self._labels.catch_up()
        return self._labels

    def look(self) -> None:
        """Only the first model's faults are raised. After that, the last good one stays."""
        try:
            manifest = (self._path / folder.MANIFEST).stat()
            seen = manifest.st_ino, manifest.st_mtime
        except OSError:  # A build may be swapping the folder.
            seen = 0, 0.0
        if self.served and seen in (self._seen, (0, 0.0)):
            return
        self._seen = seen
        try:
            self._take_over(Served(Model(folder.load(self._path), self._pvtopic), seen[1]))
        except (GlassvecError, OSError) as error:
            if not self.served:
                raise
            log.warning("The API keeps the model that it has. %s", error)

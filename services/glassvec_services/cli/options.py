"""The groups of settings that several commands share."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter, validators

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.local_stack import default_home, locate
from glassvec.messages import VECTOR_KINDS, VectorKind
from glassvec.model.settings import ModelSettings, Preset
from glassvec_services.cli.terminal import say

if TYPE_CHECKING:
    from glassvec.training.pvtopic import PvTopic
    from glassvec_services.endpoint import Endpoint
    from glassvec_services.worker.vectors import Kinds

_NEEDS_PVTOPIC = "pvtopic vectors need --pvtopic FILE, a model from `glassvec train pvtopic`."

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
FLAG_ONLY = Parameter(allow_config=False)
"""For a flag whose variable is meant for another command."""
Positive = Annotated[float, Parameter(validator=validators.Number(gt=0))]


@Parameter(name="*", group=Group("Servers", sort_key=9))
@dataclass(frozen=True, kw_only=True)
class Servers(Deployment):
    home: Path | None = None
    """Where the local stack keeps its data. By default the user's data folder."""

    @property
    def local_home(self) -> Path:
        return self.home or default_home()

    @property
    def configured(self) -> Deployment:
        return Deployment(**{field.name: getattr(self, field.name) for field in fields(Deployment)})

    def find(self) -> Deployment | None:
        """The configured servers, or else the local stack if it is running."""
        return locate(self.configured, self.local_home)

    def running(self, otherwise: str = "set GLASSVEC_KAFKA and GLASSVEC_REDIS") -> Deployment:
        if deployment := self.find():
            return deployment
        raise GlassvecError(f"No service is running in {self.local_home}. Start `glassvec up`, or {otherwise}.")


@Parameter(name="*", group=Group("Model", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    preset: Preset = "default"
    """paper: the papers' thresholds, which suit all of PubMed, and plain bins."""
    basic: bool = False
    """Words only: no phrases and no abbreviations."""
    no_synonyms: bool = False
    """Leave out synonyms."""
    stopwords: Path | None = None
    """A stop list, one word a line, in place of the built-in one."""
    abbreviations: Path | None = None
    """ADAM's list of abbreviations, in place of finding their definitions in the articles."""
    synonym_kinds: str | None = None
    """The kinds of pair to publish, with commas between. By default those that are precise enough to use unread."""
    labels: Path | None = None
    """Your judgements of pairs: a table of two terms and 1 or 0. They override their pairs and recalibrate the rest."""
    word_vectors: Path | None = None
    """With --preset paper: vectors in word2vec's format, which score synonyms as the paper does."""
    mesh: Path | None = None
    """A MeSH descriptor file. Its singular-plural pairs are added to the synonyms."""

    def settings(self) -> ModelSettings:
        """The files are read once in a process."""
        return self._settings

    @cached_property
    def _settings(self) -> ModelSettings:
        from glassvec.model.lists import read_abbreviations, read_stopwords

        settings = ModelSettings(self.preset, self.basic, not self.no_synonyms)
        if self.stopwords:
            settings = replace(settings, stopwords=read_stopwords(self.stopwords))
        if self.abbreviations:
            settings = replace(settings, abbreviations=read_abbreviations(self.abbreviations))
        return settings if self.no_synonyms else self._with_synonym_options(settings)

    def _with_synonym_options(self, settings: ModelSettings) -> ModelSettings:
        from glassvec.refresh.paper_synonyms import with_word_vectors
        from glassvec.synonyms import mesh
        from glassvec.synonyms.kinds import chosen_kinds
        from glassvec.synonyms.user_labels import read_labels

        if self.word_vectors and self.preset != "paper":
            raise GlassvecError("--word-vectors needs --preset paper. The default scorer uses none.")
        if self.synonym_kinds:
            names = frozenset(self.synonym_kinds.lower().replace(",", " ").split())
            settings = replace(settings, synonym_kinds=names - {mesh.KIND} if self.mesh else names)
            chosen_kinds(settings)  # Refuses a wrong name.
        if self.labels:
            settings = replace(settings, labels=read_labels(self.labels))
        if self.mesh:
            settings = replace(settings, mesh=mesh.read_mesh(self.mesh))
        if self.word_vectors:
            return with_word_vectors(settings, self.word_vectors)
        if self.preset == "paper":
            say("Without --word-vectors, synonyms pass the paper's gate and then our scorer, not its word2vec.")
        return settings


@Parameter(name="*", group=Group("Model", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class RefresherOptions(ModelOptions):
    refresh_every: Positive = 600
    """The least number of seconds between refreshes that nobody asked for."""


@Parameter(name="*", group=Group("Vectors", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    vectors: str | None = None
    """The kinds to send, with commas between: implicit, search, pvtopic; or none. By default the first two."""
    pvtopic: Path | None = None
    """A model from `glassvec train pvtopic`. It adds pvtopic to the default kinds."""

    def __post_init__(self) -> None:
        if "pvtopic" in self._named() and not self.pvtopic:
            raise GlassvecError(_NEEDS_PVTOPIC)

    @cached_property
    def kinds(self) -> "Kinds":
        return {kind: load_pvtopic(self.pvtopic) if kind == "pvtopic" else None for kind in self._named()}

    def _named(self) -> list[VectorKind]:
        names = set((self.vectors or "").lower().replace(",", " ").split())
        if not names:
            return [kind for kind in VECTOR_KINDS if kind != "pvtopic" or self.pvtopic]
        if names != {"none"} and not names <= set(VECTOR_KINDS):
            raise GlassvecError(f"--vectors takes any of {','.join(VECTOR_KINDS)}, or none: not {self.vectors!r}.")
        return [kind for kind in VECTOR_KINDS if kind in names]


def load_pvtopic(path: Path | None) -> "PvTopic":
    if path is None:
        raise GlassvecError(_NEEDS_PVTOPIC)
    from glassvec.training.pvtopic import PvTopic

    return PvTopic.load(path)


@Parameter(name="*", group=Group("Metrics", sort_key=8))
@dataclass(frozen=True, kw_only=True)
class MetricsOptions:
    metrics_host: str = "127.0.0.1"
    """The address that /metrics listens on."""
    metrics_port: int | None = None
    """Its port. By default the first free one from 9460 (feed), 9465 (refresher) or 9470 (worker)."""

    def endpoint(self) -> "Endpoint":
        from glassvec_services.endpoint import Endpoint

        return Endpoint(self.metrics_host, self.metrics_port)


SERVERS, MODEL, REFRESHER = Servers(), ModelOptions(), RefresherOptions()
WORKER, METRICS = WorkerOptions(), MetricsOptions()

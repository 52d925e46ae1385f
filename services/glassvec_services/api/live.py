"""The models of the running service."""

from concurrent.futures import wait

from glassvec.broker.labels import Labels
from glassvec.broker.topics import BrokerUnreachable
from glassvec.deployment import Deployment
from glassvec.judging.labels import LabelSet
from glassvec.query.model import Model
from glassvec.store.connection import Store
from glassvec.store.models import stored_model
from glassvec.store.state import Published, model_state
from glassvec.training.pvtopic import PvTopic
from glassvec_services.api.models import Models, Served
from glassvec_services.api.shapes import Stream
from glassvec_services.status import Observer
from glassvec_services.watch import Question

_LABEL_SECONDS, _STATUS_SECONDS = 1, 3


class LiveModels(Models):
    """A warm model needs nothing more from Redis, so it answers through an outage and after it has been replaced."""

    def __init__(self, deployment: Deployment, pvtopic: PvTopic | None = None) -> None:
        super().__init__(pvtopic)
        self._deployment, self._store = deployment, Store(deployment)
        self._published: Published | None = None
        self._labels: Labels | None = None
        self._has_read_labels = False
        self._new_labels, self._standing = Question(self._read_labels), Question(Observer(deployment).look)

    def look(self) -> None:
        self._store.origin()
        published = model_state(self._store).published
        self.is_loading = published is not None and self.served is None
        if published and published != self._published:
            self._new_labels.put()
            self._take_over(Served(Model(stored_model(self._store, published), self._pvtopic), published.time))
            self._published = published

    def labels(self) -> LabelSet:
        """As the topic has them now, or while Kafka is away, as it last had them."""
        wait([self._new_labels.put()], _LABEL_SECONDS)
        if not (self._labels and self._has_read_labels):
            raise BrokerUnreachable("The labels have not been read yet.")
        return self._labels

    def stream(self) -> Stream | None:
        answer = self._standing.put()
        if not wait([answer], _STATUS_SECONDS).done or answer.exception():
            return None
        facts = answer.result() | (answer.result()["feed"] or {})
        return Stream(**{name: facts.get(name) for name in Stream.model_fields})

    def _read_labels(self) -> None:
        self._labels = self._labels or Labels(self._deployment)
        self._labels.catch_up()
        self._has_read_labels = True

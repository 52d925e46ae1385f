"""The refresher's topics. They, not Redis, are the record of ids, model numbers and what subscribers hold."""

import uuid
from collections.abc import Mapping
from typing import Any

import orjson

from glassvec.broker.reading import last_values
from glassvec.broker.sending import Sender
from glassvec.deployment import Deployment, Topic
from glassvec.messages import Message, pair_key, pair_value
from glassvec.model.vocabulary import kind_of
from glassvec.refresh.ids import Registry
from glassvec.refresh.pipeline import Outcome
from glassvec.synonyms.pairs import Pair
from glassvec_services import metrics
from glassvec_services.faults import reached


class Publisher:
    def __init__(self, deployment: Deployment) -> None:
        # The sender comes first: after it, no earlier refresher can add to what is read.
        self._sender = Sender(deployment, "refresher")
        try:
            terms, models = _read(deployment, "terms"), _read(deployment, "models")
            synonyms = _read(deployment, "synonyms")
        except BaseException:
            self.close()
            raise
        self.space: str = next((value["space"] for value in terms + models), uuid.uuid4().hex[:16])
        self.registry = Registry({term["term"]: term["id"] for term in terms}, self._announce_terms)
        self._models = {model["model"]: model for model in models}
        pairs = (Pair(*(value[name] for name in Pair._fields)) for value in synonyms)
        self._pairs = {pair_key(pair): pair for pair in pairs}

    def close(self) -> None:
        self._sender.close()

    @property
    def next_number(self) -> int:
        return int(max(self._models, default=0) + 1)

    def outdated_through(self, articles: int) -> int:
        """The last model that had seen under half of this many articles, or 0."""
        return int(max((n for n, model in self._models.items() if 2 * model["articles"] < articles), default=0))

    def publish(self, outcome: Outcome) -> dict[str, Any]:
        """Send the changed synonyms and the model's summary in one transaction. Returns the summary."""
        number = outcome.model.number
        if number in self._models:  # An earlier attempt got this far.
            return dict(self._models[number])
        pairs = {pair_key(pair): pair for pair in outcome.synonyms}
        withdrawn = sorted(self._pairs.keys() - pairs.keys())
        sent = {key: pair for key, pair in pairs.items() if self._pairs.get(key) != pair}
        added = len(pairs.keys() - self._pairs.keys())
        changes = {"added": added, "rescored": len(sent) - added, "withdrawn": len(withdrawn)}
        summary = outcome.summary | {f"synonyms_{change}": count for change, count in changes.items()}
        self._sender.send(
            [
                *(Message("synonyms", key, None) for key in withdrawn),
                *(Message("synonyms", key, pair_value(pair, number, self.space)) for key, pair in sent.items()),
                Message("models", b"%d" % number, orjson.dumps(summary)),
            ]
        )
        self._pairs, self._models[number] = pairs, summary
        for change, count in changes.items():
            metrics.SYNONYM_CHANGES.labels(change).inc(count)
        return summary

    def _announce_terms(self, ids: Mapping[str, int]) -> None:
        terms = ({"id": n, "term": term, "kind": kind_of(term), "space": self.space} for term, n in ids.items())
        self._sender.send(Message("terms", str(term["id"]).encode(), orjson.dumps(term)) for term in terms)
        reached("terms announced")


def _read(deployment: Deployment, topic: Topic) -> list[dict[str, Any]]:
    return [orjson.loads(value) for value in last_values(deployment, topic).values()]

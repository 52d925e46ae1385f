"""The refresher's topics. They, not Redis, are the record of ids, model numbers and what subscribers hold."""

import threading
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

import orjson

from glassvec.broker.labels import Labels
from glassvec.broker.reading import last_values
from glassvec.broker.sending import Sender
from glassvec.deployment import Deployment
from glassvec.messages import Message, pair_key, pair_value
from glassvec.model.vocabulary import kind_of
from glassvec.refresh.ids import Registry
from glassvec.refresh.pipeline import Outcome
from glassvec.synonyms.pairs import Pair
from glassvec_services import metrics
from glassvec_services.faults import reached

SEEN_PERCENT = 80
"""A vector stands while its model had seen this share of the articles. docs/search.md measures what that costs."""


class Publisher:
    def __init__(self, deployment: Deployment) -> None:
        # The sender comes first: after it, no earlier refresher can add to what is read.
        self._sender = Sender(deployment, "refresher")
        self._turn = threading.Lock()
        """During a refresh, one thread may announce terms while another withdraws pairs."""
        self._closing = ExitStack()
        self._closing.callback(self._sender.close)
        try:
            self.labels = self._closing.enter_context(closing(Labels(deployment)))
            self.labels.catch_up()
            terms = [orjson.loads(term) for term in self._settle_terms(deployment)]
            models = [orjson.loads(model) for model in last_values(deployment, "models").values()]
            synonyms = last_values(deployment, "synonyms")
            seen = last_values(deployment, "synonyms", aborted=True)
        except BaseException:
            self.close()
            raise
        self.space: str = next((value["space"] for value in terms + models), uuid.uuid4().hex[:16])
        self.registry = Registry({term["term"]: term["id"] for term in terms}, self._announce_terms)
        self._models = {model["model"]: model for model in models}
        pairs = (Pair(*(value[name] for name in Pair._fields)) for value in map(orjson.loads, synonyms.values()))
        self._pairs = {pair_key(pair): pair for pair in pairs}
        self._disputed = {key for key, _ in synonyms.items() ^ seen.items()}
        """Pairs on which an aborted transaction left subscribers disagreeing. The next model sends them."""
        self._withdrawn_through = 0

    def close(self) -> None:
        self._closing.close()

    @property
    def next_number(self) -> int:
        return int(max(self._models, default=0) + 1)

    def is_ahead_of(self, number: int) -> bool:
        """Whether subscribers have seen part of a later model, which Redis has lost or given up."""
        return self.next_number > number + 1 or bool(self._disputed)

    def outdated_through(self, articles: int) -> int:
        """The last model that had seen too small a share of this many articles, or 0."""
        small = (n for n, model in self._models.items() if 100 * model["articles"] < SEEN_PERCENT * articles)
        return int(max(small, default=0))

    def withdraw_refused(self) -> int:
        """Read new labels, and send tombstones for the pairs that they refuse. Returns how far that goes."""
        self.labels.catch_up()
        if self._withdrawn_through != self.labels.position:
            refused = {pair_key(terms) for terms, answer in self.labels.answers.items() if not answer}
            held = sorted(refused & (self._pairs.keys() | self._disputed))
            with self._turn:
                self._sender.send(Message("synonyms", key, None) for key in held)
            self._pairs = {key: pair for key, pair in self._pairs.items() if key not in refused}
            self._disputed -= refused
            self._withdrawn_through = self.labels.position
            metrics.SYNONYM_CHANGES.labels("withdrawn").inc(len(held))
        return self.labels.position

    def publish(self, outcome: Outcome) -> dict[str, Any]:
        """Send the changed synonyms and the model's summary in one transaction. Returns the summary."""
        number = outcome.model.number
        if number in self._models:  # An earlier attempt got this far.
            return dict(self._models[number])
        pairs = {pair_key(pair): pair for pair in self.labels.allowed(outcome.synonyms)}
        withdrawn = sorted(self._pairs.keys() - pairs.keys())
        sent = {key: pair for key, pair in pairs.items() if self._pairs.get(key) != pair}
        added = len(pairs.keys() - self._pairs.keys())
        changes = {"added": added, "rescored": len(sent) - added, "withdrawn": len(withdrawn)}
        sent |= {key: pair for key, pair in pairs.items() if key in self._disputed}
        withdrawn += sorted(self._disputed - pairs.keys() - self._pairs.keys())
        summary = outcome.summary | {f"synonyms_{change}": count for change, count in changes.items()}
        self._sender.send(
            [
                *(Message("synonyms", key, None) for key in withdrawn),
                *(Message("synonyms", key, pair_value(pair, number, self.space)) for key, pair in sent.items()),
                Message("models", b"%d" % number, orjson.dumps(summary)),
            ]
        )
        self._pairs, self._models[number], self._disputed = pairs, summary, set()
        for change, count in changes.items():
            metrics.SYNONYM_CHANGES.labels(change).inc(count)
        return summary

    def _settle_terms(self, deployment: Deployment) -> list[bytes]:
        """Every id's message. Some subscribers see aborted ones, so those are committed now and keep their terms."""
        committed, seen = last_values(deployment, "terms"), last_values(deployment, "terms", aborted=True)
        self._sender.send(Message("terms", key, term) for key, term in seen.items() if key not in committed)
        return list((seen | committed).values())

    def _announce_terms(self, ids: Mapping[str, int]) -> None:
        terms = ({"id": n, "term": term, "kind": kind_of(term), "space": self.space} for term, n in ids.items())
        with self._turn:
            self._sender.send(Message("terms", str(term["id"]).encode(), orjson.dumps(term)) for term in terms)
        reached("terms announced")

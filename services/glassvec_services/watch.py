"""Asking Kafka and Redis for a probe or a scrape, which must be answered even while they are away."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any

from prometheus_client import Metric

from glassvec.broker.reading import Reader
from glassvec.deployment import Deployment
from glassvec.store.connection import Store
from glassvec_services import metrics
from glassvec_services.status import stored_facts

_PATIENCE_SECONDS = 3


class Question:
    """Asked on a thread of its own. Callers share the one that is open, so an outage piles up no threads."""

    def __init__(self, ask: Callable[[], Any]) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._answer: Future[Any] | None = None

    def put(self) -> "Future[Any]":
        with self._lock:
            if self._answer is None or self._answer.done():
                self._answer = Future()
                threading.Thread(target=self._run, args=[self._answer], name="watch", daemon=True).start()
            return self._answer

    def _run(self, answer: "Future[Any]") -> None:
        try:
            answer.set_result(self._ask())
        except Exception as error:
            answer.set_exception(error)


class Watch:
    """`problems` serves readiness, and `collect` the gauges of the whole deployment. Unasked, it does nothing."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._store = deployment, Store(deployment)
        self._reader: Reader | None = None
        self._questions = {"redis": Question(lambda: stored_facts(self._store)), "kafka": Question(self._ends)}

    def problems(self) -> list[str]:
        return self._look()[1]

    def collect(self) -> Iterator[Metric]:
        answers = self._look()[0]
        yield from metrics.gauges([metrics.DEPENDENCIES], {server: server in answers for server in self._questions})
        for server, readings in {"redis": metrics.STATE, "kafka": [metrics.END_OFFSETS]}.items():
            if server in answers:
                yield from metrics.gauges(readings, answers[server])

    def _look(self) -> tuple[dict[str, Any], list[str]]:
        asked = {server: question.put() for server, question in self._questions.items()}
        done = wait(asked.values(), _PATIENCE_SECONDS).done
        answers, problems = {}, []
        for server, answer in asked.items():
            if answer not in done:
                problems.append(f"{server.title()} gave no answer in {_PATIENCE_SECONDS} s.")
            elif error := answer.exception():
                problems.append(f"{server.title()}: {error}")
            else:
                answers[server] = answer.result()
        return answers, problems

    def _ends(self) -> dict[int, int]:
        self._reader = self._reader or Reader(self._deployment, "records")
        return self._reader.readable_ends()

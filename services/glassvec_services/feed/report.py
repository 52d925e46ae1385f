"""Saying what the follower does or waits for: in the log, in `glassvec status` and in the metrics."""

import logging
from typing import get_args

from glassvec_services import metrics
from glassvec_services.metrics import Obstacle
from glassvec_services.service import Service, log

LOOP = "the follower"


class Report:
    def __init__(self, service: Service) -> None:
        self._facts = service.facts

    def step(self, text: str, *obstacles: Obstacle) -> None:
        """It is logged only when it changes."""
        if text != self._facts.get("step"):
            log.log(logging.WARNING if obstacles else logging.INFO, "%s", text)
        self._show("step", text, obstacles)

    def failure(self, text: str, obstacle: Obstacle, pause: float) -> None:
        log.warning("%s Trying again in %g s.", text, round(pause, 1))
        metrics.FEED_FAILURES.labels(obstacle).inc()
        self._show("error", text, (obstacle,))

    def feeding(self, is_feeding: bool) -> None:
        """While this is true, the refresher's timer holds off."""
        self._facts["feeding"] = is_feeding

    def _show(self, fact: str, text: str, obstacles: tuple[Obstacle, ...]) -> None:
        self._facts.update({"step": None, "error": None, fact: text})
        for obstacle in get_args(Obstacle):
            metrics.FEED_WAITING.labels(obstacle).set(obstacle in obstacles)

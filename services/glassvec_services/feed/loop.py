"""The follower's life: a round at each poll, and longer and longer pauses while something fails."""

import time
from contextlib import closing, suppress

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError, InputError
from glassvec_services.endpoint import Endpoint
from glassvec_services.feed.follower import Follower
from glassvec_services.feed.listing import SourceError
from glassvec_services.feed.report import LOOP, Report
from glassvec_services.feed.source import Source
from glassvec_services.feed.turn import Turn
from glassvec_services.metrics import Obstacle
from glassvec_services.servers import PASSING
from glassvec_services.service import Service, Stopping

_LONGEST_PAUSE = 600
_LONGEST_PAUSE_FOR_SERVERS = 10
_STUCK_SECONDS = 10
"""A shorter pause than this is a hiccup, and does not let a refresh in halfway through a backfill."""


def run_follower(
    deployment: Deployment,
    endpoint: Endpoint,
    source: Source,
    *,
    updates_only: bool,
    poll_every: float,
    max_lag: int,
) -> None:
    service = Service("feed", deployment, endpoint)
    turn, retries = Turn(service), _Retries(service, first_pause=min(1, poll_every))
    service.bound_the_stop()
    with service.running(), suppress(Stopping):
        while not service.stopping.is_set():
            try:
                with closing(Follower(service, turn, source, updates_only, max_lag)) as follower:
                    _follow(service, follower, retries, poll_every)
            except (*PASSING, GlassvecError, OSError) as error:
                text = f"Waiting for Kafka, Redis or the disk: {str(error).rstrip('.')}."
                service.pause(LOOP, retries.after(text, "servers", _LONGEST_PAUSE_FOR_SERVERS))


class _Retries:
    def __init__(self, service: Service, first_pause: float) -> None:
        self._report, self._first_pause = Report(service), first_pause
        self.reset()

    def reset(self) -> None:
        self._pause, self.is_stuck = 0.0, False

    def after(self, failure: str, obstacle: Obstacle, longest: float, at_least: float = 0) -> float:
        """Report a failure, and return how long to pause."""
        self._pause = min(2 * self._pause or self._first_pause, longest)
        pause = max(self._pause, at_least)
        self.is_stuck = obstacle == "file" or pause >= _STUCK_SECONDS * self._first_pause
        if self.is_stuck:
            self._report.feeding(False)
        self._report.failure(failure, obstacle, pause)
        return pause


def _follow(service: Service, follower: Follower, retries: _Retries, poll_every: float) -> None:
    while not service.stopping.is_set():
        service.liveness.progress(LOOP)
        before = follower.files_sent
        try:
            try:
                pause = 0 if follower.round(is_stuck=retries.is_stuck) else poll_every
            finally:
                if follower.files_sent > before:
                    retries.reset()
            retries.reset()
        except SourceError as error:
            pause = retries.after(str(error), "source", _LONGEST_PAUSE, error.retry_after) - error.retry_after
            service.pause(LOOP, error.retry_after)
        except InputError as error:
            pause = retries.after(str(error), "file", _LONGEST_PAUSE)
        # A new entry ends the pause, so that the operator's word is acted on at once.
        deadline = time.monotonic() + pause
        while (left := deadline - time.monotonic()) > 0 and not service.pause(LOOP, min(left, 1)):
            if follower.ledger.read():
                break

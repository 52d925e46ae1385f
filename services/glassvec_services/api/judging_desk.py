"""What the judging routes keep between requests: the labels, and what is drawn from the articles for each model."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from fastapi import Request

from glassvec.broker.labels import Labels
from glassvec.judging.label_file import LabelFile
from glassvec_services.api.errors import Refusal
from glassvec_services.api.models import Served

T = TypeVar("T")
_PATIENCE_SECONDS = 30


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: Any = None
    made_for: object = None


def kept(request: Request, name: str, served: Served, make: Callable[[], T]) -> T:
    """Made once for each model, by the first request that needs it."""
    with _held(request, name) as slot:
        if slot.made_for != (version := (served.number, served.published)):
            slot.value = slot.made_for = None
            slot.value, slot.made_for = make(), version
        value: T = slot.value
        return value


@contextmanager
def labels_now(request: Request) -> Iterator[Labels | LabelFile]:
    """With all that other processes have added. One request has them at a time."""
    sources = request.app.state.context
    with _held(request, "labels") as slot:
        if slot.value is None:
            slot.value = LabelFile(sources.folder) if sources.folder else Labels(sources.deployment)
        slot.value.catch_up()
        yield slot.value


@contextmanager
def _held(request: Request, name: str) -> Iterator[_Slot]:
    slot = vars(request.app.state).setdefault(f"desk_{name}", _Slot())
    if not slot.lock.acquire(timeout=_PATIENCE_SECONDS):
        raise Refusal(503, "unavailable", "An earlier request is still being answered. Try again shortly.")
    try:
        yield slot
    finally:
        slot.lock.release()

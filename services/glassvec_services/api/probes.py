"""`/metrics`, `/healthz` and `/readyz`, which the API serves on its own port."""

import time
from dataclasses import dataclass, field
from http import HTTPMethod

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glassvec_services import metrics
from glassvec_services.api.context import Sources
from glassvec_services.endpoint import Check, Endpoint

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Probes(Endpoint):
    """An endpoint with no listener: it keeps what a service gives it, for the routes here."""

    host: str = ""
    port: None = None
    url: str = ""
    registry: CollectorRegistry = field(default_factory=lambda: metrics.registry("api"))
    alive: list[Check] = field(default_factory=list)

    def serve(self, role: metrics.Role, *more: Collector, alive: Check = list, ready: Check = list) -> str:
        for collector in more:
            self.registry.register(collector)
        self.alive.append(alive)
        return f"{self.url}/metrics"


@router.get("/metrics")
def scrape(request: Request) -> Response:
    return Response(generate_latest(request.app.state.probes.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/healthz")
async def healthz(request: Request) -> Response:
    return _verdict([problem for check in request.app.state.probes.alive for problem in check()])


@router.get("/readyz")
async def readyz(sources: Sources) -> Response:
    """An outage leaves it ready: it still answers about terms and texts, and no other replica would do better."""
    return _verdict(["Loading the model."] if sources.models.is_loading else [])


def _verdict(problems: list[str]) -> Response:
    return PlainTextResponse("\n".join([*(problems or ["ok"]), ""]), 503 if problems else 200)


class Timer:
    """Middleware that fills the histogram. Its labels hold nothing that a caller chose."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            if scope["type"] == "http" and scope["path"].startswith("/v1/"):
                route = f"/v1{scope['route'].path}" if hasattr(scope.get("route"), "methods") else "other"
                method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
                metrics.API_SECONDS.labels(route, method, f"{status // 100}xx").observe(time.perf_counter() - started)

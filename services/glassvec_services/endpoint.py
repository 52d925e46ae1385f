"""The listener for `/metrics`, `/healthz` and `/readyz`."""

import errno
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.registry import Collector

from glassvec.errors import GlassvecError
from glassvec_services import metrics

Check = Callable[[], list[str]]
"""What is wrong, a sentence each."""

_FIRST_PORTS = {"feed": 9460, "refresher": 9465, "worker": 9470}
_PORTS_TO_TRY = 100


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int | None
    """None takes the first free port from the role's own."""

    def serve(self, role: metrics.Role, *more: Collector, alive: Check = list, ready: Check = list) -> str:
        """Start the endpoint, and return the URL of its metrics."""
        registry, first = metrics.registry(role), _FIRST_PORTS[role]
        for collector in more:
            registry.register(collector)
        ports = [*range(first, first + _PORTS_TO_TRY), 0] if self.port is None else [self.port]
        for port in ports:
            try:
                server = _Server(self.host, port, registry, {"/healthz": alive, "/readyz": ready})
                break
            except (OSError, OverflowError) as error:
                if port == ports[-1] or getattr(error, "errno", None) != errno.EADDRINUSE:
                    raise GlassvecError(f"Cannot serve /metrics on {self.host}:{port}: {error}") from None
        threading.Thread(target=server.serve_forever, name="endpoint", daemon=True).start()
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{server.server_port}/metrics"


class _Server(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, registry: CollectorRegistry, checks: dict[str, Check]) -> None:
        self.registry, self.checks = registry, checks
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._answer(200, generate_latest(self.server.registry), CONTENT_TYPE_PLAIN_0_0_4)
        elif check := self.server.checks.get(path):
            problems = check()
            self._answer(503 if problems else 200, "\n".join([*(problems or ["ok"]), ""]).encode())
        else:
            self._answer(404, b"Here are /metrics, /healthz and /readyz.\n")

    def _answer(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
        with suppress(ConnectionError):  # The caller gave up.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass

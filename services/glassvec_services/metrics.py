"""Every metric, and the `/metrics` endpoint."""

import errno
from dataclasses import dataclass

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from glassvec.errors import GlassvecError

disable_created_metrics()  # type: ignore[no-untyped-call]

FED = Counter("glassvec_fed_records", "Records that the feed sent and Kafka confirmed.")
FED_FILES = Counter("glassvec_fed_files", "Files that the feed sent whole.")
FEED_FAILURES = Counter("glassvec_feed_failures", "Attempts of the follower that failed.", ["cause"])
FEED_WAITING = Gauge("glassvec_feed_waiting", "1 while the follower is held up, by what holds it.", ["cause"])
FEED_LISTED_TIME = Gauge("glassvec_feed_listed_timestamp_seconds", "When the follower last listed its source.")
RECORDS = Counter("glassvec_records", "Records that workers applied, by what they did.", ["outcome"])
REJECTS = Counter("glassvec_rejects", "Messages sent to the rejects topic.", ["reason"])
VECTORS = Counter("glassvec_vectors", "Vectors sent, by what called for them.", ["cause"])
TOMBSTONES = Counter("glassvec_tombstones", "Articles withdrawn from subscribers.")
LAG = Gauge("glassvec_lag_messages", "Offsets of the records topic that are not applied yet.", ["partition"])
RECOVERIES = Counter("glassvec_recoveries", "Times that work was begun again from Redis after an error.")
TASKS = Counter("glassvec_refresh_tasks", "Refresh tasks that this process computed.", ["step"])
REFRESHES = Counter("glassvec_refreshes", "Attempts at a refresh.", ["outcome"])
STEP_SECONDS = Histogram(
    "glassvec_refresh_step_seconds", "Duration of each step of a refresh.", ["step"], buckets=(1, 10, 60, 600)
)
MODEL_NUMBER = Gauge("glassvec_model_number", "The number of the published model.")
MODEL_TIME = Gauge("glassvec_model_published_timestamp_seconds", "When the model was published.")
MODEL_SIZE = Gauge("glassvec_model_items", "What the published model holds.", ["of"])
SYNONYM_CHANGES = Counter("glassvec_synonym_changes", "Synonym messages sent.", ["change"])

_FIRST_PORTS = {"feed": 9460, "refresher": 9465, "worker": 9470}
_PORTS_TO_TRY = 100


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int | None
    """None takes the first free port from the role's own."""

    def serve(self, role: str) -> str:
        """Start the endpoint, and return its URL."""
        first = _FIRST_PORTS[role]
        ports = [*range(first, first + _PORTS_TO_TRY), 0] if self.port is None else [self.port]
        for port in ports:
            try:
                server, _ = start_http_server(port, self.host)
                break
            except (OSError, OverflowError) as error:
                if port == ports[-1] or getattr(error, "errno", None) != errno.EADDRINUSE:
                    raise GlassvecError(f"Cannot serve /metrics on {self.host}:{port}: {error}") from None
        return f"http://{self.host}:{server.server_port}/metrics"

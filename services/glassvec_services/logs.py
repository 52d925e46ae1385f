"""Logs: a line of JSON for each event, or plain text on a terminal."""

import logging
import os
import sys
from datetime import UTC, datetime

import orjson

from glassvec.errors import GlassvecError

LEVELS = "debug", "info", "warning", "error"
FORMATS = "json", "text"

context = {"service": "glassvec"}
"""Fields for every line of this process."""


class JsonLines(logging.Formatter):
    """A call adds fields of its own with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            **context,
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info).encode(errors="replace").decode()
        return orjson.dumps(line, default=str).decode()


class PlainText(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        who = f"{context['service']}[{record.process}]"
        return f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {who} {record.message}"


def set_up_logs() -> None:
    level = _chosen("GLASSVEC_LOG", LEVELS, "info")
    style = _chosen("GLASSVEC_LOG_FORMAT", FORMATS, "text" if sys.stderr.isatty() else "json")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if style == "json" else PlainText())
    logging.basicConfig(handlers=[handler])
    # The clients log every retry, and their debug lines can hold credentials. We report what came of them.
    logging.getLogger().setLevel(logging.WARNING if level == "debug" else logging.CRITICAL)
    logging.getLogger("glassvec").setLevel(level.upper())


def _chosen(variable: str, choices: tuple[str, ...], default: str) -> str:
    if (value := os.environ.get(variable, default).strip().lower()) not in choices:
        raise GlassvecError(f"{variable} must be one of {', '.join(choices)}.")
    return value

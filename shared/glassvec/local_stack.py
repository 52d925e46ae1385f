"""Finding the servers: those that are configured, or else the ones that `glassvec up` runs on this machine."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from glassvec.deployment import Deployment

HOST = "127.0.0.1"
PORTS_FILE = "ports.json"
"""It outlasts the stack, but only a running stack keeps it locked."""


@dataclass(frozen=True)
class Addresses:
    kafka: str
    """A bootstrap server, as `HOST:PORT`."""
    redis: str
    """A URL."""


class Ports(NamedTuple):
    kafka: int
    controller: int
    redis: int

    @classmethod
    def parse(cls, text: bytes) -> "Ports | None":
        try:
            ports = cls(**json.loads(text))
        except (ValueError, TypeError):
            return None
        return ports if all(type(port) is int and 0 < port < 65536 for port in ports) else None

    def addresses(self) -> Addresses:
        return Addresses(kafka=f"{HOST}:{self.kafka}", redis=f"redis://{HOST}:{self.redis}/0")


def default_home() -> Path:
    return user_data_path("glassvec")


def announced(home: Path) -> Ports | None:
    """The ports of the stack that is running in `home`, if one is."""
    try:
        with (home / PORTS_FILE).open("rb") as file:
            from glassvec import locks  # It needs POSIX, and a subscriber does not.

            return Ports.parse(file.read()) if locks.is_held(file) else None
    except (FileNotFoundError, NotADirectoryError):
        return None


def find(home: Path) -> Addresses | None:
    running = announced(home)
    return running.addresses() if running else None


def locate(configured: Deployment, home: Path) -> Deployment | None:
    """The configured servers, or else the local stack if it is running."""
    if configured.kafka or configured.redis:
        return configured
    addresses = find(home)
    return replace(configured, **asdict(addresses)) if addresses else None

"""The loopback ports of a stack: choosing them, and the file that tells other commands."""

import json
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glassvec import locks
from glassvec.errors import GlassvecError
from glassvec.local_stack import HOST, PORTS_FILE, Ports

# Below the ranges that Linux and macOS use for outgoing connections, so that none of those takes a
# port while its server starts or is down.
_RANGE = range(20_000, 32_768)


def choose(home: Path) -> Ports:
    """The ports of last time where they are still free, and other free ones for the rest."""
    try:
        last = Ports.parse((home / PORTS_FILE).read_bytes()) or ()
    except FileNotFoundError:
        last = ()
    spare = (port for port in random.SystemRandom().sample(_RANGE, 200) if port not in last and _free(port))
    chosen = [port if port and _free(port) else next(spare, 0) for port in last or (0, 0, 0)]
    if not all(chosen):
        raise GlassvecError(f"Found no free port on {HOST}. Check that the loopback interface is up.")
    return Ports(*chosen)


@contextmanager
def announce(home: Path, ports: Ports) -> Iterator[None]:
    """Publish the ports, and keep their file locked meanwhile."""
    draft = home / f"{PORTS_FILE}.new"
    with draft.open("wb", buffering=0) as file:
        locks.acquire(file)
        file.write(json.dumps(ports._asdict()).encode())
        draft.replace(home / PORTS_FILE)
        yield


def ask(port: int, request: bytes) -> bytes:
    """The start of a server's reply, or nothing if it does not answer."""
    try:
        with socket.create_connection((HOST, port), timeout=2) as connection:
            connection.sendall(request)
            return connection.recv(65536)
    except OSError:
        return b""


def _free(port: int) -> bool:
    with socket.socket() as probe:
        # As the servers do, so that their own closed connections do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True

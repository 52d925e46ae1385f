"""The API's socket. `up` opens it and hands it on, so that its address is known early and outlasts a restart."""

import errno
import socket
from ipaddress import ip_address

from glassvec.errors import GlassvecError

DEFAULT_PORT = 8300


def listen(host: str, port: int | None, *, or_any: bool = False) -> socket.socket:
    """With `or_any`, a free port stands in for the default one if that is taken."""
    address = host.strip("[]"), DEFAULT_PORT if port is None else port
    try:
        listener = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if or_any and port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return listen(host, 0)
        raise GlassvecError(f"The API cannot listen on {host}:{address[1]}: {error}") from None
    # asyncio sets this only on sockets that it makes. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"

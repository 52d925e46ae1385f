"""How the local Redis is set up and run."""

from collections.abc import Mapping
from pathlib import Path

from glassvec.local_stack import HOST
from glassvec_services.local.child import Child
from glassvec_services.local.ports import ask
from glassvec_services.local.programs import Programs

OPTIONS = {
    "appendonly": "yes",
    # Positions are stored with the data, so what a power cut loses is applied again from Kafka.
    "appendfsync": "everysec",
    "save": '""',
    "maxmemory-policy": "noeviction",
    # A refresh replaces hundreds of 1 MB blocks: at the default of 64 MB each would cause rewrites.
    "auto-aof-rewrite-min-size": "1gb",
    # The blocks are compressed already. This applies to the base of a rewritten append-only file.
    "rdbcompression": "no",
}

_CONFIG = "config/redis.conf"


def prepare(programs: Programs, home: Path, port: int, overrides: Mapping[str, str], lock: int) -> Child:
    """Write the configuration, and return the server, not yet started. It inherits `lock`."""
    for folder in ("config", "redis"):
        (home / folder).mkdir(exist_ok=True)
    options = {"bind": HOST, "port": port, "dir": "redis", "loglevel": "warning", **OPTIONS, **overrides}
    (home / _CONFIG).write_text("".join(f"{key} {value}\n" for key, value in options.items()), "utf-8")
    log = home / "logs" / "redis.log"
    return Child("Redis", [programs.redis, _CONFIG], log=log, cwd=home, pass_fds=[lock])


def answers(port: int) -> bool:
    """False while Redis still loads its data. Being asked for a password is an answer."""
    return ask(port, b"PING\r\n").startswith((b"+PONG", b"-NOAUTH"))

"""Names for the moments between durable steps, at which the fault tests kill or pause a real process."""

from collections.abc import Callable

observers: list[Callable[[str], None]] = []
"""Empty, except in a process that the fault tests started."""


def reached(moment: str) -> None:
    for observer in observers:
        observer(moment)

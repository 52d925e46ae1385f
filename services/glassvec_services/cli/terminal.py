"""Data goes to standard output. Messages and progress bars go to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from glassvec.progress import Advance

_WRITE = 1 << 18


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def write_lines(lines: Iterable[bytes]) -> None:
    """In large writes: after each one, this thread has to wait its turn for the GIL."""
    held = bytearray()
    try:
        for line in lines:
            held += line
            held += b"\n"
            if len(held) > _WRITE:
                full, held = held, bytearray()
                sys.stdout.buffer.write(full)
    finally:
        sys.stdout.buffer.write(held)
        sys.stdout.buffer.flush()


@contextmanager
def progress(description: str, total: int) -> Iterator[Advance]:
    """A bar on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total if total > 1 else None)
        yield lambda done: bar.advance(task, done)

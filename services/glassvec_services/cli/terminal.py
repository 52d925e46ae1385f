"""Data goes to standard output. Messages and progress bars go to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from glassvec.progress import Advance


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def write_lines(lines: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(line + b"\n" for line in lines)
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

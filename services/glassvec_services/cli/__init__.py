"""The `glassvec` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter, config

from glassvec.errors import GlassvecError
from glassvec_services.cli import (
    compare,
    evaluate,
    experiments,
    export,
    files,
    labels,
    operate,
    pairs,
    run,
    serve,
    terms,
)
from glassvec_services.cli.lists import with_lists_ended
from glassvec_services.cli.status import status
from glassvec_services.cli.terminal import say
from glassvec_services.logs import set_up_logs

_interrupted = threading.Event()


def _version() -> str:
    from importlib.metadata import version

    return version("glassvec")


app = App(
    version=_version,
    suppress_keyboard_interrupt=False,
    name="glassvec",
    help="A readable semantic model of the biomedical literature, kept current over Kafka.",
    help_epilogue="Every setting is also a variable: --topic-prefix is GLASSVEC_TOPIC_PREFIX.",
    help_format="plaintext",
    config=config.Env("GLASSVEC_", command=False, show=False),
    default_parameter=Parameter(negative=()),
    result_action="return_none",
)
_GROUPS: dict[str, tuple[Callable[..., object], ...]] = {
    "Run the service": run.COMMANDS + serve.COMMANDS,
    "Operate it": (status, *operate.COMMANDS),
    "Use files and models": files.COMMANDS + terms.COMMANDS + compare.COMMANDS + export.COMMANDS,
    "Synonyms": pairs.COMMANDS + labels.COMMANDS,
    "Repeat the papers": experiments.COMMANDS + evaluate.COMMANDS,
}
for order, (title, commands) in enumerate(_GROUPS.items()):
    group = Group(title, sort_key=order)
    for place, command in enumerate(commands):
        if isinstance(command, App):  # One with commands of its own.
            command.group, command.sort_key = group, place
            app.command(command)
        else:
            app.command(command, group=group, sort_key=place)


def main() -> None:
    gc.set_threshold(50_000)  # Batches are many small objects with no cycles.
    atexit.register(gc.freeze)  # Or Python would walk through every object on its way out.
    sys.setswitchinterval(0.001)  # A thread that decompresses needs the GIL often, for a moment each time.
    for name in [name for name, value in os.environ.items() if name.startswith("GLASSVEC_") and not value]:
        del os.environ[name]  # Compose files pass on an unset variable as an empty one.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    status = 130
    with suppress(KeyboardInterrupt):
        _run_or_explain()
        status = 0
    if status or _interrupted.is_set():
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)  # The cleanup is done. Python would now wait for threads, and one may be waiting for input.


def _run_or_explain() -> None:
    try:
        set_up_logs()
        _run(sys.argv[1:])
        sys.stdout.flush()
    except CycloptsError as error:
        _fail(f"{error} See --help.", 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GlassvecError, OSError) as error:
        _fail(str(error), 1)
    except Exception as error:
        server = {"redis": "Redis", "kafka": "Kafka", "aiokafka": "Kafka"}.get(type(error).__module__.split(".")[0])
        if server is None:
            raise
        _fail(f"{server}: {error}", 1)


def _run(arguments: list[str]) -> None:
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except MissingArgumentError:
        if (ended := with_lists_ended(arguments)) == arguments:
            raise
        _run(ended)


def _interrupt(*_: object) -> None:
    """Once: a launcher such as `uv run` passes on a signal that we also got, and that must not cut the cleanup."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    _interrupted.set()
    raise KeyboardInterrupt


def _fail(message: str, status: int) -> None:
    say(f"glassvec: {' '.join(message.split())}")
    sys.exit(status)

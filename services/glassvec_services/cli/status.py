"""The command that shows where the service stands."""

import sys
import time
from contextlib import closing, suppress

import orjson

from glassvec_services.cli.options import SERVERS, Servers
from glassvec_services.cli.terminal import write_lines

_WATCH_SECONDS = 2


def status(*, json: bool = False, watch: bool = False, servers: Servers = SERVERS) -> None:
    """Show whether the data is current, and where the feed, the model and the services stand.

    Parameters
    ----------
    json
        As one JSON object.
    watch
        Again every two seconds, until interrupted.
    """
    from glassvec_services.servers import PASSING
    from glassvec_services.status import Observer
    from glassvec_services.status_text import describe_status

    with closing(Observer(servers.running())) as observer:

        def show() -> str:
            return orjson.dumps(observer.look()).decode() if json else describe_status(observer.look())

        def show_through_outages() -> str:
            try:
                return show()
            except PASSING as error:
                return orjson.dumps({"error": str(error)}).decode() if json else f"{'state':<10} unknown: {error}"

        if not watch:
            write_lines([show().encode()])
            return
        home = "\x1b[H\x1b[J" if sys.stdout.isatty() and not json else ""
        with suppress(KeyboardInterrupt):
            while True:
                write_lines([(home + show_through_outages() + ("" if json else "\n")).encode()])
                time.sleep(_WATCH_SECONDS)

"""Before a baseline: say what it will need, and on the local stack, refuse if that is not there."""

import os
import shutil
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.local_stack import find
from glassvec_services.feed.ledger import Ledger
from glassvec_services.feed.listing import SourceError
from glassvec_services.feed.plan import Files, History, make_plan
from glassvec_services.feed.source import open_source
from glassvec_services.sizing import Needs, needs, readable


class Baseline(NamedTuple):
    """One that is about to be sent, whole or in part."""

    year: int
    files: int
    needs: Needs

    def __str__(self) -> str:
        disk, memory, redis = map(readable, self.needs)
        also = f" and {memory} of memory, {redis} of it for Redis" if self.needs.memory else ""
        return f"The baseline of {2000 + self.year} (files to send: {self.files:,}) needs about {disk} of disk{also}."


def baseline_ahead(listed: Files, history: History) -> Baseline | None:
    due = [file for file in make_plan(listed, history).due if listed[file] == "baseline"]
    if not due:
        return None
    year = due[-1].year
    sent = [file.year for file, folder in history.sent.items() if folder == "baseline"]
    is_first = history.swept < 0
    # What was sent has taken its disk, but is in memory still.
    whole = needs(len(due) + sent.count(year), is_first=is_first)
    return Baseline(year, len(due), whole._replace(disk=needs(len(due), is_first=is_first).disk))


def refuse_without_room(deployment: Deployment, home: Path, source: str) -> None:
    """Only the local stack is judged: other servers' disks cannot be seen from here."""
    if not ((local := find(home)) and local.kafka == deployment.kafka):
        return
    with closing(Ledger(deployment)) as ledger:
        history = ledger.history()
    try:
        baseline = baseline_ahead(open_source(source).list_files(), history)
    except SourceError as error:
        if history.sent:  # It has passed before, and a restart must not depend on the source.
            return
        raise GlassvecError(f"Cannot tell how much room the baseline needs: {error}") from None
    if baseline and (lacking := shortfall(baseline.needs, shutil.disk_usage(home).free, _memory())):
        raise GlassvecError(
            f"{baseline} Here there is {lacking}. Use a larger machine or a --home on a larger disk, "
            "leave the baseline out with --updates-only, or go ahead with --ignore-size."
        )


def shortfall(needed: Needs, disk: int, memory: int) -> str:
    have = {"free disk": (disk, needed.disk), "memory": (memory, needed.memory)}
    return " and ".join(f"{readable(size)} of {name}" for name, (size, need) in have.items() if size < need)


def _memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

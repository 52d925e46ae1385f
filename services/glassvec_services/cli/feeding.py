"""Sending records: files, or NLM's as they appear."""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from cyclopts import Group, Parameter

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec_services.cli.options import (
    METRICS,
    SERVERS,
    Count,
    MetricsOptions,
    Positive,
    Servers,
)
from glassvec_services.cli.terminal import progress, say


@Parameter(name="*", group=Group("Following NLM", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class FollowOptions:
    follow: bool = False
    """Send NLM's baseline (51 GB), then its updates as they appear, until interrupted."""
    source: str = field(default="https://ftp.ncbi.nlm.nih.gov/pubmed", repr=False)
    """The URL or folder that holds baseline/ and updatefiles/. Give one with a password in the environment."""
    updates_only: bool = False
    """Leave out the baseline. Only NLM's own deletions then remove an article."""
    poll_every: Positive = 900
    """Seconds between looks for new files."""
    max_lag: Count = 200_000
    """The next file waits while the workers are more than this many records behind."""
    ignore_size: bool = False
    """Start a baseline on the local stack even if the machine seems too small for it."""

    def check_room(self, deployment: Deployment, home: Path) -> None:
        if self.follow and not (self.updates_only or self.ignore_size):
            from glassvec_services.feed.preflight import refuse_without_room

            refuse_without_room(deployment, home, self.source)


FOLLOW = FollowOptions()


def feed(
    *paths: Path,
    following: FollowOptions = FOLLOW,
    approve_sweep: int | None = None,
    skip_file: str | None = None,
    metrics: MetricsOptions = METRICS,
    servers: Servers = SERVERS,
) -> None:
    """Send the records in files or folders, or follow NLM's server.

    Parameters
    ----------
    paths
        Files or folders. - is standard input.
    approve_sweep
        Let the follower delete the articles that this year's baseline lacks, though they are over 1%.
    skip_file
        Let the follower go on without this file, as in pubmed26n1335.
    """
    from glassvec.records.files import find_files

    asked = sum([bool(paths), approve_sweep is not None, skip_file is not None])
    # In a follower's own environment, these commands must still work.
    follow = following.follow and not (asked and "GLASSVEC_FOLLOW" in os.environ)
    if not asked + follow:
        raise GlassvecError("Name the files or folders to send, or give --follow.")
    if asked + follow > 1:
        raise GlassvecError("Give only one of files, --follow, --approve-sweep and --skip-file.")
    if paths:
        files, deployment = find_files(paths), servers.running()
        try:
            metrics.endpoint().serve("feed")
        except GlassvecError as error:  # The port may be meant for a service that shares this environment.
            say(str(error))
        feed_files(deployment, files)
    elif follow:
        _follow(following, metrics, servers)
    else:
        _tell_follower(servers.running(), approve_sweep, skip_file)


def _follow(options: FollowOptions, metrics: MetricsOptions, servers: Servers) -> None:
    from glassvec_services.feed.loop import run_follower
    from glassvec_services.feed.source import open_source

    source = open_source(options.source)
    options.check_room(servers.running(), servers.local_home)
    run_follower(
        servers.running(),
        metrics.endpoint(),
        source,
        updates_only=options.updates_only,
        poll_every=options.poll_every,
        max_lag=options.max_lag,
    )


def _tell_follower(deployment: Deployment, approve_sweep: int | None, skip_file: str | None) -> None:
    from glassvec_services.feed.ledger import Ledger

    with closing(Ledger(deployment)) as ledger:
        if approve_sweep is not None:
            ledger.approve_sweep(approve_sweep)
            say("The sweep is approved. The follower will start it.")
        if skip_file is not None:
            say(f"The follower will go on without {ledger.skip(skip_file)}.")


def feed_files(deployment: Deployment, files: list[Path], after_each: Callable[[Path], None] = lambda _: None) -> int:
    from glassvec.progress import size_of
    from glassvec_services.feed.files import Feed

    with closing(Feed(deployment)) as sender, progress("feed", size_of(files)) as advance:
        sent = 0
        for file in files:
            sent += sender.send_file(file, advance)
            after_each(file)
    say(f"Records sent: {sent:,}.")
    return sent


def feed_once(deployment: Deployment, files: list[Path]) -> None:
    """A restart is the same command again, and must not bring back what was revised or deleted since."""
    from glassvec_services.feed.ledger import Ledger

    with closing(Ledger(deployment)) as ledger:
        digests = {file: _md5(file) for file in files if file.is_file()}
        known = ledger.started_with()
        new = [file for file in files if digests.get(file) not in known]
        if len(new) < len(files):
            say(f"{len(files) - len(new)} of the files came with an earlier `up`. `glassvec feed` sends them again.")
        if new:
            feed_files(deployment, new, lambda file: ledger.note_started_with(digests.get(file)))


def _md5(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "md5").hexdigest()

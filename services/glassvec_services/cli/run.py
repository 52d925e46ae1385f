"""The commands that run services."""

import hashlib
import os
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Group, Parameter

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec_services.api.listener import listen, url_of
from glassvec_services.cli.options import (
    METRICS,
    REFRESHER,
    SERVERS,
    WORKER,
    Count,
    MetricsOptions,
    Positive,
    RefresherOptions,
    Servers,
    WorkerOptions,
)
from glassvec_services.cli.serve import API, ApiOptions
from glassvec_services.cli.terminal import progress, say

if TYPE_CHECKING:
    from glassvec_services.supervisor import Supervisor

DEFAULT_WORKERS = 2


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


def demo(*, servers: Servers = SERVERS) -> None:
    """Start everything, stream two real NLM files, show what a subscriber received, and stop."""
    from glassvec_services.cli.demo import run_demo

    run_demo(servers)


def up(
    *paths: Path,
    workers: Count = DEFAULT_WORKERS,
    following: FollowOptions = FOLLOW,
    refresher: RefresherOptions = REFRESHER,
    worker: WorkerOptions = WORKER,
    api: ApiOptions = API,
    servers: Servers = SERVERS,
) -> None:
    """Run every service until interrupted. With no servers configured, run Kafka and Redis too.

    Parameters
    ----------
    paths
        Files or folders to feed, and to make a model of.
    workers
        How many workers to run.
    """
    from glassvec.records.files import find_files
    from glassvec_services.feed.source import open_source
    from glassvec_services.operations import Operator
    from glassvec_services.supervisor import supervising

    files = find_files(paths) if paths else []
    refresher.settings()  # A bad list is refused before anything starts.
    if following.follow:
        open_source(following.source)  # And so is a bad source.
    elif following != FOLLOW:
        say("Nothing is followed without --follow.")
    with (
        suppress(KeyboardInterrupt),
        listen(api.api_host, api.api_port, or_any=True) as listener,
        supervising(servers.configured, servers.local_home, say) as supervisor,
    ):
        following.check_room(supervisor.deployment, servers.local_home)
        start_services(supervisor, workers, refresher, worker, following, (api, listener.fileno()))
        deployment = supervisor.deployment
        if files:
            _feed_once(deployment, files)
        print(
            f"ready: Kafka is at {deployment.kafka} and the API at {url_of(listener)} (open it in a browser). "
            "`glassvec status` shows more, and Ctrl-C stops.",
            flush=True,
        )
        if files:
            try:
                with closing(Operator(deployment)) as operator:
                    operator.catch_up()
                    operator.control.request_refresh()
            except GlassvecError as error:  # The refresher's timer will come to it.
                say(str(error))
        while True:
            signal.pause()


def _feed_once(deployment: Deployment, files: list[Path]) -> None:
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


def start_services(
    supervisor: "Supervisor",
    workers: int,
    refresher: RefresherOptions | None,
    worker: WorkerOptions,
    following: FollowOptions = FOLLOW,
    api: tuple[ApiOptions, int] | None = None,
) -> None:
    """With the API's options comes the descriptor of the socket that it is to serve."""
    from glassvec_services.refresher.leader import check_settings
    from glassvec_services.servers import open_store

    with closing(open_store(supervisor.deployment)[0]) as store:
        if refresher:
            check_settings(store, refresher.settings())
            supervisor.launch("refresher", asdict(refresher))
    for _ in range(workers):
        supervisor.launch("worker", asdict(worker))
    if following.follow:
        supervisor.launch("feed", asdict(following))
    if api:
        supervisor.launch("api", asdict(api[0]) | {"api_socket": api[1], "pvtopic": worker.pvtopic}, pass_fds=[api[1]])
    supervisor.wait_until_ready()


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


def worker(*, options: WorkerOptions = WORKER, metrics: MetricsOptions = METRICS, servers: Servers = SERVERS) -> None:
    """Run one worker: it applies records, sends vectors and computes its share of each refresh."""
    deployment = servers.running()
    from glassvec_services.worker.app import run_worker

    run_worker(deployment, metrics.endpoint(), options.kinds)


def refresher(
    *, options: RefresherOptions = REFRESHER, metrics: MetricsOptions = METRICS, servers: Servers = SERVERS
) -> None:
    """Run a refresher: it publishes new models and synonyms. A second one stands by."""
    deployment, settings = servers.running(), options.settings()
    from glassvec_services.refresher.loop import run_refresher

    run_refresher(deployment, metrics.endpoint(), settings, options.refresh_every)


COMMANDS = demo, up, feed, worker, refresher

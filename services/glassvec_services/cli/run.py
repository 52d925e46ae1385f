"""The commands that run services."""

import signal
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec_services.cli.options import (
    METRICS,
    REFRESHER,
    SERVERS,
    WORKER,
    Count,
    MetricsOptions,
    RefresherOptions,
    Servers,
    WorkerOptions,
)
from glassvec_services.cli.terminal import progress, say

if TYPE_CHECKING:
    from glassvec_services.supervisor import Supervisor

DEFAULT_WORKERS = 2


def demo(*, servers: Servers = SERVERS) -> None:
    """Start everything, stream two real NLM files, show what a subscriber received, and stop."""
    from glassvec_services.cli.demo import run_demo

    run_demo(servers)


def up(
    *paths: Path,
    workers: Count = DEFAULT_WORKERS,
    refresher: RefresherOptions = REFRESHER,
    worker: WorkerOptions = WORKER,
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
    from glassvec_services.operations import Operator
    from glassvec_services.supervisor import supervising

    files = find_files(paths) if paths else []
    refresher.settings()  # A bad list is refused before anything starts.
    with suppress(KeyboardInterrupt), supervising(servers.configured, servers.local_home, say) as supervisor:
        start_services(supervisor, workers, refresher, worker)
        deployment = supervisor.deployment
        if files:
            feed_files(deployment, files)
        print(
            f"ready: Kafka is at {deployment.kafka}. `glassvec status` shows more, and Ctrl-C stops.",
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


def start_services(supervisor: "Supervisor", workers: int, refresher: RefresherOptions, worker: WorkerOptions) -> None:
    from glassvec_services.refresher.leader import check_settings
    from glassvec_services.service import open_store

    with closing(open_store(supervisor.deployment)[0]) as store:
        check_settings(store, refresher.settings())
    for _ in range(workers):
        supervisor.launch("worker", asdict(worker))
    supervisor.launch("refresher", asdict(refresher))
    supervisor.wait_until_ready()


def feed(*paths: Path, metrics: MetricsOptions = METRICS, servers: Servers = SERVERS) -> None:
    """Send the records in files or folders.

    Parameters
    ----------
    paths
        Files or folders. - is standard input.
    """
    from glassvec.records.files import find_files

    if not paths:
        raise GlassvecError("Name the files or folders to send.")
    files, deployment = find_files(paths), servers.running()
    metrics.endpoint().serve("feed")
    feed_files(deployment, files)


def feed_files(deployment: Deployment, files: list[Path]) -> int:
    from glassvec.progress import size_of
    from glassvec_services.feed.files import Feed

    with closing(Feed(deployment)) as sender, progress("feed", size_of(files)) as advance:
        sent = sum(sender.send_file(file, advance) for file in files)
    say(f"Sent {sent:,} records from {files[0].name if len(files) == 1 else f'{len(files)} files'}.")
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

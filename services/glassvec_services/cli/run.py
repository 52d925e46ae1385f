"""The commands that run services."""

import signal
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from glassvec.errors import GlassvecError
from glassvec_services.api.listener import listen, url_of
from glassvec_services.cli.feeding import FOLLOW, FollowOptions, feed, feed_once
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
from glassvec_services.cli.serve import API, ApiOptions
from glassvec_services.cli.terminal import say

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
            feed_once(deployment, files)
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
            supervisor.launch("refresher", asdict(refresher), yielding=bool(api))
    for _ in range(workers):
        supervisor.launch("worker", asdict(worker), yielding=bool(api))
    if following.follow:
        supervisor.launch("feed", asdict(following))
    if api:
        supervisor.launch("api", asdict(api[0]) | {"api_socket": api[1], "pvtopic": worker.pvtopic}, pass_fds=[api[1]])
    supervisor.wait_until_ready()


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

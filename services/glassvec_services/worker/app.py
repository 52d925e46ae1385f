"""The Faust application. It holds the group membership and delivers records to the ingest thread.

Faust's acknowledgements decide nothing here. It can commit past a message that was not handled, and it drops
what it has buffered when the group rebalances, so each partition's true position is in Redis (`ingest.py`).
"""

import asyncio
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import faust

from glassvec.deployment import Deployment
from glassvec_services.endpoint import Endpoint
from glassvec_services.servers import PASSING
from glassvec_services.service import Service
from glassvec_services.tasks import TaskRunner
from glassvec_services.troubles import RETRY_SECONDS
from glassvec_services.worker.consumer import Consumer
from glassvec_services.worker.inbox import Inbox
from glassvec_services.worker.ingest import Ingest
from glassvec_services.worker.vectors import Kinds

_SESSION_SECONDS = 10.0
_STOP_SECONDS = 10


def run_worker(deployment: Deployment, endpoint: Endpoint, kinds: Kinds) -> None:
    service, inbox = Service("worker", deployment, endpoint), Inbox()
    ingest, tasks = Ingest(service, inbox, kinds), TaskRunner(service)
    # A thread that leaves a kernel or a socket should not wait 5 ms for the event loop to let go of the GIL.
    sys.setswitchinterval(0.0005)
    service.bound_the_stop()
    with service.running(), tempfile.TemporaryDirectory(prefix="glassvec-") as unused_data:
        asyncio.run(_serve(service, inbox, unused_data, ingest, lambda: _compute_tasks(service, tasks)))


async def _serve(service: Service, inbox: Inbox, datadir: str, ingest: Ingest, compute: Callable[[], None]) -> None:
    """Run until told to stop. An unexpected error ends the process: a restarted agent would hide it."""
    errors: list[BaseException] = []

    def start(work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                errors.append(error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    app = _make_app(service.deployment, inbox, datadir)
    ingesting, _ = start(ingest.run), start(compute)
    starting = asyncio.create_task(app.start())
    while not (service.stopping.is_set() or errors):
        service.liveness.progress("the event loop")
        await asyncio.sleep(0.1)
        if reason := app.crash_reason or (starting.done() and starting.exception()):
            errors.append(reason)
    service.stopping.set()
    await asyncio.to_thread(ingesting.join, 1 if errors else _STOP_SECONDS)
    await asyncio.wait([asyncio.create_task(app.stop())], timeout=5)
    if errors:
        raise errors[0]


def _compute_tasks(service: Service, tasks: TaskRunner) -> None:
    while not service.stopping.is_set():
        try:
            if not tasks.run_one():
                service.stopping.wait(0.02 if tasks.follow_attempt() else 0.1)
        except PASSING:  # The ingest thread logs the outage.
            service.stopping.wait(RETRY_SECONDS)


def _make_app(deployment: Deployment, inbox: Inbox, datadir: str) -> Any:
    records = deployment.topics()["records"]
    app: Any = faust.App(
        f"{records}-workers",
        broker=[f"kafka://{server}" for server in deployment.kafka_servers()],
        broker_credentials=_credentials(deployment),
        broker_session_timeout=_SESSION_SECONDS,
        broker_heartbeat_interval=_SESSION_SECONDS / 10,
        broker_max_poll_records=2000,
        consumer_auto_offset_reset="earliest",
        datadir=datadir,
        stream_buffer_maxsize=8,
        stream_wait_empty=False,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    app.boot_strategy.enable_kafka_producer = False
    app.transport.Consumer = partial(Consumer, positions=inbox.positions)

    async def deliver(stream: Any) -> None:
        async for event in stream.events():
            while not inbox.offer(event.message.value):
                await asyncio.sleep(0.01)

    async def assigned(_: Any, partitions: Any, **__: Any) -> None:
        inbox.assign({place.partition for place in partitions})

    app.agent(app.topic(records, key_serializer="raw", value_serializer="raw", allow_empty=True))(deliver)
    app.on_partitions_assigned.connect(assigned)
    return app


def _credentials(deployment: Deployment) -> Any:
    context = deployment.kafka_ssl_context()
    if deployment.kafka_username is None:
        return context and faust.SSLCredentials(context)
    return faust.SASLCredentials(
        username=deployment.kafka_username,
        password=deployment.kafka_password,
        mechanism=deployment.kafka_sasl,
        ssl_context=context,
    )

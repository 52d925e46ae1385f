"""Running the API, for a folder or as one of the services."""

import gc
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from glassvec.deployment import Deployment
from glassvec.query.articles import Articles
from glassvec.query.live_articles import LiveArticles
from glassvec.training.pvtopic import PvTopic
from glassvec_services.api.access import Access
from glassvec_services.api.app import create_app
from glassvec_services.api.context import Context
from glassvec_services.api.listener import url_of
from glassvec_services.api.live import LiveModels
from glassvec_services.api.models import FolderModels
from glassvec_services.api.probes import Probes
from glassvec_services.health import COMPUTING_SECONDS
from glassvec_services.servers import PASSING
from glassvec_services.service import Service, log
from glassvec_services.watch import Question

_LOOK_SECONDS = 0.25
_DRAIN_SECONDS = 5
_SWITCH_SECONDS = 0.0001
"""A request gives up the GIL at many NumPy calls. While a model loads, it may wait this long to get it back."""


def serve_folder(
    path: Path, read_articles: Callable[[], Articles], pvtopic: PvTopic | None, listener: socket.socket, access: Access
) -> None:
    _shorten_pauses()
    models = FolderModels(path, pvtopic)
    models.look()  # First, as the files may take long to read.
    with (
        closing(read_articles()) as articles,
        _serving(create_app(Context(models, articles, folder=path), access), listener),
    ):
        log.info("The API is at %s", url_of(listener))
        while True:
            time.sleep(_LOOK_SECONDS)
            models.look()


def serve_deployment(deployment: Deployment, pvtopic: PvTopic | None, listener: socket.socket, access: Access) -> None:
    _shorten_pauses()
    models, probes = LiveModels(deployment, pvtopic), Probes(url=url_of(listener))
    with (
        closing(LiveArticles(deployment)) as articles,
        _serving(create_app(Context(models, articles, deployment), access, probes), listener),
    ):
        service = Service("api", deployment, probes)
        service.facts["url"] = probes.url
        with service.running():
            service.bound_the_stop()
            Question(articles.connect).put()  # If Kafka is away, the first look-ups connect.
            _follow(models, service)


def _shorten_pauses() -> None:
    """The garbage collector stops every request while it walks the heap, most of which is the libraries'."""
    for library in ("numba", "scipy.sparse"):
        import_module(library)
    gc.freeze()  # Before the first model, which must stay collectable.
    sys.setswitchinterval(_SWITCH_SECONDS)


def _follow(models: LiveModels, service: Service) -> None:
    """A model is loaded on a thread of its own, so that a stop need not wait for it."""
    looking, pause = Question(models.look), 0.0
    while not service.pause("the models", pause):
        service.liveness.progress("the models", COMPUTING_SECONDS)
        look = looking.put()
        while not wait([look], _LOOK_SECONDS).done:
            if service.stopping.is_set():
                return
        try:
            look.result()
            service.troubles.end("The API")
            pause = _LOOK_SECONDS
        except (*PASSING, OSError) as error:  # The disk may be full.
            pause = service.troubles.report("The API", error)


@contextmanager
def _serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app, ws="none", lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=_DRAIN_SECONDS
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()

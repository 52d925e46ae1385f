"""The command that serves HTTP."""

import socket
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter, validators

from glassvec.errors import GlassvecError
from glassvec_services.api.listener import is_loopback, listen
from glassvec_services.cli.options import SERVERS, Servers, load_pvtopic
from glassvec_services.cli.sources import ArticleFiles, Folder, open_articles


@Parameter(name="*", group=Group("HTTP", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class ApiOptions:
    api_host: Annotated[str, Parameter(alias="--host")] = "127.0.0.1"
    """The address that the API and the page listen on."""
    api_port: Annotated[int | None, Parameter(alias="--port", validator=validators.Number(gte=0, lte=65535))] = None
    """Their port, 8300 unless given. 0 is any free one, which `up` also takes if 8300 is in use."""
    api_token: str | None = field(default=None, repr=False)
    """What writes need. Off loopback, they are refused without one. Give it in the environment."""
    api_names: Annotated[str, Parameter(alias="--names")] = ""
    """The host names to answer to, with commas between. By default localhost, or off loopback any."""


API = ApiOptions()


def api(
    *,
    model: Folder = None,
    articles: ArticleFiles = (),
    pvtopic: Path | None = None,
    options: ApiOptions = API,
    api_socket: Annotated[int | None, Parameter(show=False)] = None,
    servers: Servers = SERVERS,
) -> None:
    """Serve the HTTP API and the web page.

    Parameters
    ----------
    pvtopic
        A model from `glassvec train pvtopic`, for that kind of vector and that metric.
    """
    if articles and not model:
        raise GlassvecError("--articles goes with --model DIR. The running service has its own articles.")
    deployment = None if model else servers.running(otherwise="give --model DIR")
    listener = socket.socket(fileno=api_socket) if api_socket else listen(options.api_host, options.api_port)
    with listener, suppress(KeyboardInterrupt):
        from glassvec_services.api.access import Access
        from glassvec_services.api.server import serve_deployment, serve_folder

        names = frozenset(options.api_names.lower().replace(",", " ").split())
        access = Access(is_loopback(listener), options.api_token, names)
        trained = load_pvtopic(pvtopic) if pvtopic else None
        if deployment:
            serve_deployment(deployment, trained, listener, access)
        elif model:
            serve_folder(model, partial(open_articles, articles), trained, listener, access)


COMMANDS = (api,)

"""The command that serves HTTP."""

import socket
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter, validators

from glassvec.errors import GlassvecError
from glassvec_services.cli.options import SERVERS, Servers
from glassvec_services.cli.sources import ArticleFiles, Folder, open_articles
from glassvec_services.cli.terminal import say

DEFAULT_PORT = 8300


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

    def listen(self, port: int = DEFAULT_PORT) -> socket.socket:
        address = self.api_host.strip("[]"), port if self.api_port is None else self.api_port
        try:
            return socket.create_server(address, family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET)
        except (OSError, TypeError) as error:
            raise GlassvecError(f"The API cannot listen on {self.api_host}:{address[1]}: {error}") from None


API = ApiOptions()


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def api(
    *,
    model: Folder = None,
    articles: ArticleFiles = (),
    pvtopic: Path | None = None,
    options: ApiOptions = API,
    servers: Servers = SERVERS,
) -> None:
    """Serve the HTTP API and the web page.

    Parameters
    ----------
    pvtopic
        A model from `glassvec train pvtopic`, for that kind of vector and that metric.
    """
    from glassvec.training.pvtopic import PvTopic
    from glassvec_services.api.access import Access
    from glassvec_services.api.context import Context
    from glassvec_services.api.models import FolderModels
    from glassvec_services.api.server import serve

    assert model
    listener = options.listen()
    models = FolderModels(model, PvTopic.load(pvtopic) if pvtopic else None)
    models.look()
    names = frozenset(options.api_names.lower().replace(",", " ").split())
    access = Access(ip_address(listener.getsockname()[0]).is_loopback, options.api_token, names)
    context = Context(models, open_articles(articles), folder=model)
    say(f"The API is at {url_of(listener)}")
    with suppress(KeyboardInterrupt):
        serve(context, access, listener)


COMMANDS = (api,)

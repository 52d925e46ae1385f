"""Who may ask, who may write, and how much they may send."""

import hmac
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glassvec_services.api.errors import Refusal

MAX_BODY = 2 << 20
"""Bytes. Two texts of the greatest length fit, however JSON spells them."""

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
_BEARER = HTTPBearer(auto_error=False, description="GLASSVEC_API_TOKEN. Only writes need it.")


@dataclass(frozen=True)
class Access:
    loopback: bool = True
    """Whether the API listens on a loopback address."""
    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    """The host names that it answers to beside the loopback ones. Off loopback, none means any."""

    def needs_token(self, headers: Headers) -> bool:
        """Whether a write does. What a proxy passes on to loopback may come from anywhere."""
        return bool(self.token or not self.loopback or self.names or any(name in headers for name in _FROM_A_PROXY))

    def answers_to(self, host: str) -> bool:
        """A page can point a name of its own at this machine, and would then count as the same origin."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower().rstrip(".")
        with suppress(ValueError):
            return bool(ip_address(name))
        return name == "localhost" or name in self.names or not (self.loopback or self.names)


async def may_write(request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> None:
    """A dependency of every route that changes anything."""
    access: Access = request.app.state.access
    if not access.needs_token(request.headers):
        return
    if not access.token:
        raise Refusal(403, "read_only", "Here writes need a token, and the API has none. Set GLASSVEC_API_TOKEN.")
    if not (given and hmac.compare_digest(given.credentials.encode("latin-1"), access.token.encode())):
        raise Refusal(401, "token_needed", "Writes need the API's token, as `Authorization: Bearer TOKEN`.")


class Gate:
    """Middleware that every request passes before anything parses it."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        headers = Headers(scope=scope)
        try:
            self._check(scope, headers)
            unread = [await _whole_body(headers, receive)]
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send_with_headers)
        return await self._app(scope, receive_again, send_with_headers)

    def _check(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "localhost")
        if not self._access.answers_to(host):
            raise Refusal(403, "unknown_host", "The API does not answer to this host name. Add it to --names.")
        if site := headers.get("sec-fetch-site"):
            is_ours = site in ("same-origin", "none")
        else:  # Browsers leave that header out on plain HTTP, except to loopback.
            is_ours = "origin" not in headers or headers["origin"].partition("://")[2] == host
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if not (is_ours or is_link):
            raise Refusal(403, "cross_site", "The API does not answer other sites' pages.")


async def _whole_body(headers: Headers, receive: Receive) -> Message:
    too_large = Refusal(413, "too_large", f"A body has at most {MAX_BODY:,} bytes.")
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_BODY:
            raise too_large
        if not message.get("more_body"):
            # A form on another site can send any other type without asking first.
            if body and headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                raise Refusal(415, "not_json", "Send JSON, with `Content-Type: application/json`.")
            return {"type": "http.request", "body": bytes(body)}
    return message

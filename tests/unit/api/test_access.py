"""Who may read and write, and the listener."""

import pytest
from fastapi import Depends, FastAPI
from fastapi.testclient import TestClient

from glassvec.errors import GlassvecError
from glassvec_services.api import listener
from glassvec_services.api.access import MAX_BODY, Access, Gate, may_write
from glassvec_services.api.errors import handle_errors

OPEN, WITH_TOKEN, NAMED = Access(loopback=False), Access(False, "sésame"), Access(names=frozenset(["terms.example"]))
TOKEN = {"authorization": "Bearer sésame".encode()}


def ask(access, method, headers):
    app = FastAPI()
    app.state.access = access
    app.get("/")(lambda: "done")
    app.post("/", dependencies=[Depends(may_write)])(lambda: "done")
    handle_errors(app)
    body = b"{}" if method == "POST" else None
    client = TestClient(
        Gate(app, access), base_url="http://localhost:8300", headers={"content-type": "application/json"}
    )
    response = client.request(method, "/", headers=headers, content=body)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    return response.json() if response.is_success else response.json()["error"]["code"]


@pytest.mark.parametrize(
    ("access", "headers", "read", "write"),
    [
        (Access(), {}, "done", "done"),
        (Access(), {"host": "[::1]:8300"}, "done", "done"),
        (Access(), {"origin": "http://localhost:8300"}, "done", "done"),
        (Access(), {"sec-fetch-site": "same-origin"}, "done", "done"),
        (Access(), {"origin": "http://localhost:3000"}, "cross_site", "cross_site"),
        (Access(), {"origin": "null"}, "cross_site", "cross_site"),
        (Access(), {"sec-fetch-site": "same-site"}, "cross_site", "cross_site"),
        (Access(), {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, "done", "cross_site"),
        (Access(), {"host": "localhost.example:8300", "sec-fetch-site": "same-origin"}, "unknown_host", "unknown_host"),
        (Access(), {"content-type": "text/plain"}, "done", "not_json"),
        (Access(), {"x-forwarded-for": "192.0.2.1"}, "done", "read_only"),
        (Access(token="sésame"), {}, "done", "token_needed"),
        (NAMED, {"host": "Terms.Example"}, "done", "read_only"),
        (OPEN, {"host": "api:8300"}, "done", "read_only"),
        (OPEN, {"authorization": "Bearer "}, "done", "read_only"),
        (WITH_TOKEN, {}, "done", "token_needed"),
        (WITH_TOKEN, {"authorization": "Bearer sesame"}, "done", "token_needed"),
        (WITH_TOKEN, TOKEN, "done", "done"),
        (WITH_TOKEN, TOKEN | {"origin": "http://other.example"}, "cross_site", "cross_site"),
    ],
)
def test_who_may_read_and_write(access, headers, read, write):
    assert (ask(access, "GET", headers), ask(access, "POST", headers)) == (read, write)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_has_a_limit(client, chunked):
    for size, status in ((MAX_BODY, 200), (MAX_BODY + 1, 413)):
        body = b'{"text": "tumor"}'.ljust(size)
        content = iter([body[:100], body[100:]]) if chunked else body
        response = client.post("/v1/embed", content=content, headers={"content-type": "application/json"})
        assert (response.status_code, "content-length" not in response.request.headers) == (status, chunked)


def test_only_the_default_port_gives_way(monkeypatch):
    with listener.listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(listener, "DEFAULT_PORT", port := taken.getsockname()[1])
        with listener.listen("localhost", None, or_any=True) as other:
            assert listener.is_loopback(other) and listener.url_of(other) != listener.url_of(taken)
        for asked, or_any in ((None, False), (port, True)):
            with pytest.raises(GlassvecError, match=f"cannot listen on 127.0.0.1:{port}"):
                listener.listen("127.0.0.1", asked, or_any=or_any)

"""A stand-in for NLM's server on loopback: its folders, its listing format, and failures on request."""

import hashlib
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.nlm import write_nlm_xml


def listing(folder, names):
    """As Apache writes it for NLM, whose page ends without closing its body."""
    rows = "".join(f'<a href="{name}">{name}</a>{" " * (24 - len(name))} 2025-12-15 15:32   31M  \n' for name in names)
    title = f"Index of /pubmed/{folder}"
    return (
        f'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2 Final//EN">\n<html>\n <head>\n  <title>{title}</title>\n'
        f" </head>\n <body>\n<h1>{title}</h1>\n<pre>Name                     Last modified      Size  <hr>"
        f'<a href="/pubmed/">Parent Directory</a>                              -   \n{rows}<hr></pre>\n'
        '<a href="/policy/index.html">Vulnerability Disclosure</a>\n'
    )


class Answer(NamedTuple):
    """What to give once in place of the right answer."""

    status: int = 200
    body: bytes | None = None
    """None is the right one."""
    headers: tuple[tuple[str, str], ...] = ()
    share: float = 1
    """How much of the body is sent before the connection closes."""
    states_length: bool = True


class Request(NamedTuple):
    path: str
    time: float
    authorization: str | None


class Mirror:
    """Serves `root`, which is a source too. Paths are like `baseline/` and `baseline/pubmed26n0001.xml.gz`."""

    def __init__(self, root):
        self.root, self.requests, self.answers = root, [], defaultdict(list)
        for folder in ("baseline", "updatefiles"):
            (root / folder).mkdir(parents=True)
            (root / folder / "README.txt").write_text("A mirror for tests.\n")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/pubmed"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def publish(self, path, content):
        """Records or bytes, with a checksum and NLM's page of statistics. The file appears whole."""
        file, staged = self.root / path, self.root / "staged.gz"
        if isinstance(content, bytes):
            staged.write_bytes(content)
        else:
            write_nlm_xml(staged, content)
        md5 = hashlib.md5(staged.read_bytes()).hexdigest()
        file.with_name(f"{file.name}.md5").write_text(f"MD5({file.name})= {md5}\n")
        file.with_name(file.name.replace(".xml.gz", "_stats.html")).write_text("<html></html>")
        return staged.replace(file)

    def withdraw(self, pattern):
        for file in sorted(self.root.glob(pattern)):
            file.unlink()

    def times(self, path):
        """When it was asked for."""
        return [request.time for request in self.requests if request.path == path]

    def body(self, path):
        if path in ("baseline/", "updatefiles/"):
            return listing(path[:-1], sorted(file.name for file in (self.root / path).iterdir())).encode()
        return (self.root / path).read_bytes()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, path = self.server.mirror, self.path.removeprefix("/pubmed/")
        mirror.requests.append(Request(path, time.monotonic(), self.headers["Authorization"]))
        answer = mirror.answers[path].pop(0) if mirror.answers[path] else Answer()
        try:
            body = mirror.body(path) if answer.body is None else answer.body
        except OSError:
            return self.send_error(404)
        self.send_response(answer.status)
        for header in answer.headers:
            self.send_header(*header)
        if answer.states_length:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: int(len(body) * answer.share)])

    def log_message(self, *_):
        pass

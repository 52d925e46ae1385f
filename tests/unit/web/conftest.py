import os
import shutil
import socket
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
import uvicorn

from glassvec.batch import Corpus, build
from glassvec.judging.label_file import LabelFile
from glassvec.model import folder
from glassvec.model.settings import ModelSettings
from glassvec.query.file_articles import FileArticles
from glassvec.records.record import Record
from glassvec_services.api.access import Access
from glassvec_services.api.app import create_app
from glassvec_services.api.context import Context
from glassvec_services.api.models import FolderModels
from tests.support.corpora import make_records

_OFF_THE_NETWORK = ("gpu", "quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A small model folder and its articles, one of which has markup and wide characters in its title."""
    records = make_records(500, seed=5)
    title = f'<img src=x onerror="document.title=1"> 🧬𝛽 <b>{records[0].title}</b> &amp;'
    records.append(Record(9001, title, f"METHODS: 🙂 {records[0].abstract}"))
    corpus, path = Corpus([records]), tmp_path_factory.mktemp("web") / "model"
    job = corpus.job(ModelSettings())
    folder.save(path, build(job).stored(job))
    (models := FolderModels(path)).look()
    with closing(FileArticles([records])) as articles:
        yield SimpleNamespace(
            model=models.served.model, models=models, articles=articles, records=records, path=path, corpus=corpus
        )


@pytest.fixture
def label_file(built):
    yield (file := LabelFile(built.path))
    file.path.unlink(missing_ok=True)


@pytest.fixture(scope="session")
def serving(built):
    @contextmanager
    def serving(articles=built.articles, **access):
        app = create_app(Context(built.models, articles, folder=built.path), Access(**access))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=5))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
            finally:
                server.should_exit = True
                thread.join()

    return serving


@pytest.fixture(scope="session")
def address(serving):
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("The page's tests need `chromium` on the PATH, or a browser's path in CHROMIUM.")
    expect.set_options(timeout=60_000)
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _OFF_THE_NETWORK)]
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=flags)) as it,
    ):
        yield it


@pytest.fixture
def page(browser, address):
    """A test fails if a script does, if the page breaks its security policy, or if it asks another host."""
    faults = []
    with closing(browser.new_page(base_url=address, reduced_motion="reduce")) as page:
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
    assert faults == []

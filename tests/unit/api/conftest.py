from contextlib import closing
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from glassvec.batch import Corpus, build
from glassvec.model import folder
from glassvec.model.settings import ModelSettings
from glassvec.query.file_articles import FileArticles
from glassvec.records.record import Record
from glassvec_services.api.access import Access
from glassvec_services.api.app import create_app
from glassvec_services.api.context import Context
from glassvec_services.api.models import FolderModels
from tests.support.corpora import make_records
from tests.support.synonyms import articles


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A small model folder with synonyms, its articles, and the application that serves them."""
    records = [*articles(360), *make_records(150, seed=4, first_pmid=1000)]
    odd = [
        Record(2001, records[-1].title),
        Record(2002, records[-1].title, "Too short.", 1999, True),
        Record(2003, "Qqq", "zzz " * 30),
        Record(1000, deleted=True),
    ]
    corpus, path = Corpus([records, odd]), tmp_path_factory.mktemp("api") / "model"
    job = corpus.job(ModelSettings())
    folder.save(path, build(job).stored(job))
    models = FolderModels(path)
    models.look()
    with closing(FileArticles([records, odd])) as found:
        context = Context(models, found, folder=path)
        app = create_app(context, Access())
        yield SimpleNamespace(
            app=app, context=context, model=models.served.model, path=path, corpus=corpus, records=records + odd
        )


@pytest.fixture(scope="session")
def client(site):
    with TestClient(site.app, base_url="http://127.0.0.1:8300") as client:
        yield client

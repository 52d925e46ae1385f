from types import SimpleNamespace

import pytest

from glassvec import Model
from glassvec.batch import Corpus, build
from glassvec.model import folder
from glassvec.model.settings import ModelSettings
from tests.support.corpora import make_records


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A model folder with short vectors, so that most pairs fall outside them."""
    records, settings = make_records(250, seed=11), ModelSettings(dimensions=12)
    job, path = Corpus([records]).job(settings), tmp_path_factory.mktemp("query") / "model"
    folder.save(path, build(job).stored(job))
    articles = [(record.title, record.abstract) for record in records]
    return SimpleNamespace(model=Model.load(path), path=path, articles=articles, settings=settings)

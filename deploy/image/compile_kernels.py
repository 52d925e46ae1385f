"""Build a small model and embed with it, so that numba's cache holds the kernels that the services start with."""

from glassvec import batch
from glassvec.embedding import embed
from glassvec.model.settings import ModelSettings
from tests.support.corpora import make_records

corpus = batch.Corpus([make_records(200, seed=0)])
model = batch.build(corpus.job(ModelSettings())).model
for kind in ("implicit", "search"):
    list(embed(model, *corpus.articles(corpus.segments[0]), kind))

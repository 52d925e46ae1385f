"""Importing this loads the compiled kernels, so that the processes forked afterwards need not."""

from glassvec import batch
from glassvec.embedding import embed
from glassvec.model.settings import ModelSettings
from tests.support.corpora import make_records

_corpus = batch.Corpus([make_records(200, seed=0)])
list(embed(batch.build(_corpus.job(ModelSettings())).model, *_corpus.articles(_corpus.segments[0])))

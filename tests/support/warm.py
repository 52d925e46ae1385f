"""Importing this loads the compiled kernels. One process compiles them, while the others wait for its cache."""

import fcntl
from pathlib import Path

from glassvec import batch
from glassvec.embedding import embed
from glassvec.messages import VECTOR_KINDS
from glassvec.model.settings import ModelSettings
from tests.support.corpora import make_pvtopic, make_records

with Path(__file__).open() as _lock:
    fcntl.flock(_lock, fcntl.LOCK_EX)
    _corpus = batch.Corpus([make_records(200, seed=0)])
    _model = batch.build(_corpus.job(ModelSettings())).model
    for _kind in VECTOR_KINDS:
        list(embed(make_pvtopic(0) if _kind == "pvtopic" else _model, *_corpus.articles(_corpus.segments[0]), _kind))

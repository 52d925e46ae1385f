"""Build, refresh, embed with, query and export a small model, so that numba's cache holds the commands' kernels."""

from dataclasses import replace

from glassvec import Model, batch
from glassvec.embedding import embed
from glassvec.export.terms import TermTables
from glassvec.messages import VECTOR_KINDS
from glassvec.model.settings import ModelSettings
from glassvec.progress import silent
from glassvec.query.similar import Collection
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, kept_group, pack_cut
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.pipeline import refresh
from tests.support.corpora import make_pvtopic, make_records

records = make_records(200, seed=0)
corpus, registry, base = batch.Corpus([records]), Registry(), None
plan = corpus.job(ModelSettings()).plan
for articles in (150, 200):
    corpus.live[0][:articles], corpus.live[0][articles:] = True, False
    job = Job(replace(plan, generation=str(articles), base=base, articles=articles), corpus.blobs)
    corpus.blobs.put(kept_group(job.plan.generation), "cut", pack_cut(corpus.live))
    outcome, base = refresh(job, thread_runner(job), registry), job.plan.generation

for kind in VECTOR_KINDS:
    list(embed(make_pvtopic(0) if kind == "pvtopic" else outcome.model, *corpus.articles(corpus.segments[0]), kind))
Model(outcome.stored(job)).warm()
list(TermTables(outcome.stored(job), silent, basic=False).scores(1).pieces)
Collection([records], outcome.model).pairs(1)

"""Giving back what a published model no longer needs: older models, scratch values and dead rows."""

from collections.abc import Sequence
from dataclasses import replace

from glassvec.refresh.job import Job, kept_group, scratch_group
from glassvec.store.articles import Articles
from glassvec.store.blobs import RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.models import load_plan
from glassvec.store.state import ModelState, Published, model_key
from glassvec_services.refresher.merging import Commit, merge_counted

# A full Redis refuses every MULTI, so this cannot go through the fence.
_ABANDON = """#!lua flags=allow-oom
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return end
redis.call('SET', KEYS[1], ARGV[2])
for n = 3, #KEYS do redis.call('UNLINK', KEYS[n]) end
for n = 3, #ARGV do redis.call('SREM', KEYS[2], ARGV[n]) end
"""


def reclaim(store: Store, published: Published | None, partitions: Sequence[Articles], commit: Commit) -> None:
    """Only between refreshes: a cut in progress names segments, and builds on the model before."""
    generations = [name.decode() for name in store.redis.smembers(store.key("generations"))]
    with commit() as pipe:
        pipe.delete(store.key("attempt"))
        for generation in generations:
            pipe.unlink(store.key(scratch_group(generation)))
            if not published or generation != published.generation:
                pipe.unlink(store.key(kept_group(generation))).srem(store.key("generations"), generation)
    if published:
        live = Job(load_plan(store, published.generation), RedisBlobs(store)).live_rows()
        for articles, rows in zip(partitions, published.rows, strict=True):
            merge_counted(articles, live[articles.partition][:rows], commit)


def abandon(store: Store) -> None:
    """When Redis is full: depose the leader and drop all but the published model, so that articles can flow.

    A refresh that is dropped counts as asked for again.
    """
    if (stored := store.redis.get(model_key(store))) is None:
        return
    state = ModelState.from_bytes(stored)
    after = replace(state, owner="", pending=None, answered=-1 if state.pending else state.answered)
    generations = [name.decode() for name in store.redis.smembers(store.key("generations"))]
    unused = [name for name in generations if not state.published or name != state.published.generation]
    groups = ["generations", "attempt", "tasks", *map(scratch_group, generations), *map(kept_group, unused)]
    keys = [model_key(store), *map(store.key, groups)]
    store.redis.eval(_ABANDON, len(keys), *keys, stored, after.to_bytes(), *unused)

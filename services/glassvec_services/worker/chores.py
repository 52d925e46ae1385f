"""What a partition's owner does between batches. Each call goes up to a segment further and stores its place."""

import time
from typing import Any

import numpy as np

from glassvec.records.order import nlm_year
from glassvec.records.record import Record
from glassvec.store.articles import Sent, StoredSegment
from glassvec.store.control import Reembedding
from glassvec_services.worker.batch import Batch
from glassvec_services.worker.partition import Partition
from glassvec_services.worker.vectors import Current, Due

_STEP_ARTICLES = 750
"""New records wait while a step embeds and sends these."""


def do_some(partition: Partition, current: Current | None) -> bool:
    """Whether there was anything to do."""
    state = partition.articles.state
    if state.sweep_row is not None:
        _sweep(partition, state.sweep_row)
    elif current and not state.has_sent(current.model.number):
        is_begun = state.backlog_model == current.model.number
        _backlog(partition, current, (state.backlog_row or 0) if is_begun else 0)
    elif current and partition.reembedding and time.monotonic() >= partition.reembed_not_before:
        _reembed(partition, current, partition.reembedding, state.reembed_row)
    else:
        return False
    return True


def _sweep(partition: Partition, row: int) -> None:
    """Delete the NLM records that a complete new baseline did not send again."""
    batch, stored = partition.new_batch(), partition.articles.segment_from(row)
    if stored:
        for pmid, entry in partition.entries(stored.segment.pmids[stored.live].tolist()).items():
            if (year := nlm_year(entry.rank)) is not None and year < batch.baseline:
                batch.entries[pmid], batch.changed[pmid] = (
                    entry._replace(digest=0),
                    (0, Record(pmid, deleted=True)),
                )
                batch.known.add(pmid)
                batch.outcomes["swept"] += 1
    partition.commit(batch, None, sweep_row=_after(stored))


def _backlog(partition: Partition, current: Current, row: int) -> None:
    outlets, number = partition.outlets, current.model.number
    stored = partition.articles.segment_from(row, outlets.kinds) if outlets.kinds else None
    if stored is None:
        with partition.articles.commit(backlog_model=number, backlog_row=None):
            return
    batch = partition.new_batch()
    due, next_row = _first(stored, outlets.due(stored, current), _STEP_ARTICLES)
    sent = outlets.send_again(batch, stored, due, current) | outlets.withdraw_stale(batch, stored)
    _send(partition, batch, stored, sent, "backlog", backlog_model=number, backlog_row=next_row)


def _reembed(partition: Partition, current: Current, request: Reembedding, row: int) -> None:
    chosen = None
    if request.pmids is not None:
        chosen = [entry.row for entry in partition.entries(request.pmids).values() if entry.row >= row]
    stored = partition.articles.segment_from(min(chosen or [row]), partition.outlets.on) if chosen != [] else None
    if stored is None:
        with partition.articles.commit(reembed_row=0) as pipe:
            pipe.lpop(partition.control.reembeddings_key(partition.number))
        partition.reembedding = None
        return
    wanted = stored.live & (chosen is None or np.isin(stored.segment.rows, chosen))
    most = min(max(1, int(request.rate / 2)), _STEP_ARTICLES)
    partition.reembed_not_before = time.monotonic() + min(wanted.sum(), most) / request.rate
    batch = partition.new_batch()
    due, next_row = _first(stored, dict.fromkeys(partition.outlets.on, wanted), most)
    sent = partition.outlets.send_again(batch, stored, due, current)
    _send(partition, batch, stored, sent, "reembed", reembed_row=next_row)


def _first(stored: StoredSegment, due: Due, most: int) -> tuple[Due, int | None]:
    """The first so many of the articles that are due, and the row to go on from."""
    rows = stored.segment.rows
    later = np.flatnonzero(np.any(list(due.values()), axis=0))[most:]
    if not len(later):
        return due, _after(stored)
    return {kind: wanted & (rows < rows[later[0]]) for kind, wanted in due.items()}, int(rows[later[0]])


def _send(partition: Partition, batch: Batch, stored: StoredSegment, sent: Sent, cause: str, **place: Any) -> None:
    if batch.outgoing:
        partition.articles.fence.check()  # What the batch was made from was still this owner's.
        partition.send(batch, cause)
    with partition.articles.commit(**place) as pipe:
        partition.articles.write_sent(pipe, stored.segment.rows, sent)


def _after(stored: StoredSegment | None) -> int | None:
    return int(stored.segment.rows[-1]) + 1 if stored else None

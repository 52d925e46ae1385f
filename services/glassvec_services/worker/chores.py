"""What a partition's owner does between batches. Each call goes one segment further and stores its place."""

import time
from typing import Any

import numpy as np

from glassvec.arrays import Array
from glassvec.records.order import nlm_year
from glassvec.records.record import Record
from glassvec.segments import ELIGIBLE
from glassvec.store.articles import REJECTED, StoredSegment
from glassvec.store.control import Reembedding
from glassvec_services.worker.partition import Current, Partition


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
    """Send vectors for articles that have none, hold a newly admitted term, or had a much smaller model."""
    stored = partition.articles.segment_from(row) if partition.kinds else None
    place = {"backlog_model": current.model.number, "backlog_row": _after(stored)}
    if stored is None:
        with partition.articles.commit(**place):
            return
    eligible = stored.live & (stored.segment.eligibility == ELIGIBLE)
    due = eligible & (stored.sent <= current.published.outdated_through)
    doubtful = eligible & ~due & (stored.sent < current.model.admitted.max(initial=0))
    if doubtful.any():
        starts, ids = current.model.terms_of(stored.segment.texts, doubtful)
        article = np.repeat(np.arange(len(due)), np.diff(starts))
        due[article[current.model.admitted[ids] > stored.sent[article]]] = True
    _send(partition, current, stored, due, "backlog", **place)


def _reembed(partition: Partition, current: Current, request: Reembedding, row: int) -> None:
    chosen = None
    if request.pmids is not None:
        chosen = [entry.row for entry in partition.entries(request.pmids).values() if entry.row >= row]
    stored = partition.articles.segment_from(min(chosen or [row])) if chosen != [] else None
    if stored is None:
        with partition.articles.commit(reembed_row=0) as pipe:
            pipe.lpop(partition.control.reembeddings_key(partition.number))
        partition.reembedding = None
        return
    rows = stored.segment.rows
    due = stored.live & (stored.segment.eligibility == ELIGIBLE) & (chosen is None or np.isin(rows, chosen))
    later = np.flatnonzero(due)[max(1, int(request.rate / 2)) :]
    due[later] = False
    partition.reembed_not_before = time.monotonic() + due.sum() / request.rate
    _send(
        partition,
        current,
        stored,
        due,
        "reembed",
        reembed_row=int(rows[later[0]]) if len(later) else _after(stored),
    )


def _send(partition: Partition, current: Current, stored: StoredSegment, due: Array, cause: str, **place: Any) -> None:
    batch, sent = partition.new_batch(), stored.sent
    if due.any():
        sent = partition.embed(batch, stored.segment, due, sent, current)
        partition.withdraw(batch, stored.segment.pmids[(sent == REJECTED) & (stored.sent != REJECTED)].tolist())
        partition.articles.fence.check()  # What was read above was still this owner's.
        partition.send(batch, cause)
    with partition.articles.commit(**place) as pipe:
        if due.any():
            partition.articles.write_sent(pipe, stored.segment.rows, sent)


def _after(stored: StoredSegment | None) -> int | None:
    return int(stored.segment.rows[-1]) + 1 if stored else None

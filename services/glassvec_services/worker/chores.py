"""What a partition's owner does between batches. Each call goes a little further and stores its place."""

import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from glassvec.messages import VectorKind
from glassvec.records.order import nlm_year
from glassvec.records.record import Record
from glassvec.store.articles import Articles, StoredSegment
from glassvec.store.control import Reembedding
from glassvec_services.worker.partition import Partition
from glassvec_services.worker.vectors import Current, Due

_STEP_ARTICLES = 750
"""New records wait while a step embeds and sends these."""
_STEP_SEGMENTS = 8
"""Where few articles are due, those of several segments share a transaction."""


class Gathered(NamedTuple):
    """Articles that are due for some kind of vector, and the row to go on from."""

    stored: StoredSegment
    due: Due
    next_row: int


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
    partition.commit(batch, None, sweep_row=stored and _after(stored))


def _backlog(partition: Partition, current: Current, row: int) -> None:
    articles, outlets, number = partition.articles, partition.outlets, current.model.number

    def due(stored: StoredSegment) -> Due:
        return outlets.due(stored, current, articles.state.settled_model)

    if outlets.kinds and (found := gather(articles, row, outlets.kinds, due, _STEP_ARTICLES)):
        _send(partition, current, found, "backlog", backlog_model=number, backlog_row=found.next_row)
    else:
        with articles.commit(backlog_model=number, backlog_row=None, settled_model=number):
            pass


def _reembed(partition: Partition, current: Current, request: Reembedding, row: int) -> None:
    articles, kinds, chosen = partition.articles, partition.outlets.on, None
    if request.pmids is not None:
        chosen = [entry.row for entry in partition.entries(request.pmids).values() if entry.row >= row]

    def due(stored: StoredSegment) -> Due:
        return dict.fromkeys(kinds, stored.live & (chosen is None or np.isin(stored.segment.rows, chosen)))

    most = min(max(1, int(request.rate / 2)), _STEP_ARTICLES, len(chosen or []) or _STEP_ARTICLES)
    if chosen != [] and (found := gather(articles, min(chosen or [row]), kinds, due, most)):
        partition.reembed_not_before = time.monotonic() + len(found.stored.segment) / request.rate
        _send(partition, current, found, "reembed", reembed_row=found.next_row)
    else:
        with articles.commit(reembed_row=0) as pipe:
            pipe.lpop(partition.control.reembeddings_key(partition.number))
        partition.reembedding = None


def gather(
    articles: Articles, row: int, kinds: Collection[VectorKind], due_in: Callable[[StoredSegment], Due], most: int
) -> Gathered | None:
    """Up to `most` of the articles from a row on, or None if there is no such row."""
    parts: list[StoredSegment] = []
    dues: list[Due] = []
    while most and len(parts) < _STEP_SEGMENTS and (stored := articles.segment_from(row, kinds)):
        due = due_in(stored)
        wanted = np.logical_or.reduce([np.zeros_like(stored.live), *due.values()])
        later = np.flatnonzero(wanted)[most:]
        wanted[later] = False
        parts.append(stored.select(wanted))
        dues.append({kind: some[wanted] for kind, some in due.items()})
        row = int(stored.segment.rows[later[0]]) if len(later) else _after(stored)
        most -= len(parts[-1].segment)
    if not parts:
        return None
    joined = {kind: np.concatenate([due[kind] for due in dues]) for kind in dues[0]}
    return Gathered(StoredSegment.concatenate(parts), joined, row)


def _send(partition: Partition, current: Current, found: Gathered, cause: str, **place: Any) -> None:
    batch = partition.new_batch()
    sent = partition.outlets.send_again(batch, found.stored, found.due, current)
    if batch.outgoing:
        partition.articles.fence.check()  # What the batch was made from was still this owner's.
        partition.send(batch, cause)
    with partition.articles.commit(**place) as pipe:
        partition.articles.write_sent(pipe, found.stored.segment.rows, sent)


def _after(stored: StoredSegment) -> int:
    return int(stored.segment.rows[-1]) + 1

"""A partition that this worker owns. It is the only writer of its PMIDs, in Kafka and in Redis."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from glassvec.arrays import Array
from glassvec.broker.reading import Received
from glassvec.broker.sending import Sender
from glassvec.embedding import INELIGIBLE, embed
from glassvec.messages import VECTOR_TOPICS, Message, Reason, VectorKind, pmid_key
from glassvec.model.model import TermModel
from glassvec.segments import ELIGIBLE, Segment
from glassvec.store.articles import NO_ROW, REJECTED, WAITING, Entry, OwnedArticles
from glassvec.store.control import Reembedding
from glassvec.store.state import Published
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.service import Service
from glassvec_services.worker.batch import Batch, plan_batch


class Current(NamedTuple):
    published: Published
    model: TermModel


class Partition:
    def __init__(self, service: Service, number: int, kinds: Sequence[VectorKind]) -> None:
        self.number, self.control, self._partitions = number, service.control, service.origin.partitions
        self.kinds = kinds
        self.applied, self.has_gap = time.monotonic(), True
        self.reembedding: Reembedding | None = None
        self.reembed_not_before = 0.0
        # The last owner can store no more, and then send no more. What it sent and did not store is sent again.
        self.articles = OwnedArticles(service.store, number, self._partitions)
        self._note_kinds()
        self._sender = Sender(service.deployment, f"partition-{number}")
        reached("partition taken")

    @property
    def position(self) -> int:
        return self.articles.state.position

    def close(self) -> None:
        self._sender.close()

    def new_batch(self) -> Batch:
        return Batch(self.number, self.articles.state.baseline, self.articles.state.forwarded)

    def entries(self, pmids: Collection[int]) -> dict[int, Entry]:
        return self.articles.entries(pmids, self.articles.fence.read)

    def apply(self, received: Iterable[Received], position: int, current: Current | None) -> None:
        batch = plan_batch(received, self.articles.state, self.number, self._partitions, self.entries)
        sweep = {"sweep_row": 0} if batch.baseline > self.articles.state.baseline else {}
        self.commit(batch, current, position=position, **sweep)

    def commit(self, batch: Batch, current: Current | None, **state: Any) -> None:
        """Send a batch's results, and only then store it. A crash between the two repeats the sending."""
        before = self.articles.state
        # 1. Tokenize the new texts. They get new rows, and the rows that they replace die.
        killed = [row for pmid in batch.changed if (row := batch.entries[pmid].row) != NO_ROW]
        added = [(offset, record) for offset, record in batch.changed.values() if not record.deleted]
        rows = {record.pmid: row for row, (_, record) in enumerate(added, before.rows)}
        for pmid in batch.changed:
            batch.entries[pmid] = batch.entries[pmid]._replace(row=rows.get(pmid, NO_ROW))
        segment = Segment.from_records([r for _, r in added], [o for o, _ in added], before.rows) if added else None

        # 2. Work out the last word on every PMID that changed.
        withdrawn = set(batch.known)
        if segment:
            sent = self.embed(batch, segment, np.ones(len(segment), bool), np.zeros(len(segment), "i4"), current)
            # An earlier try, with another model, may have sent a vector for text that this one cannot read.
            withdrawn.update(segment.pmids[(sent == REJECTED) & (segment.eligibility == ELIGIBLE)].tolist())
            if self.kinds:  # The backlog settles those that wait, so during a restore subscribers keep theirs.
                withdrawn.difference_update(segment.pmids[sent != REJECTED].tolist())
        self.withdraw(batch, sorted(withdrawn))

        # 3. Send it, in one transaction.
        reached("batch planned")
        self.send(batch, "record")

        # 4. Store it with the position, in one step.
        with self.articles.commit(
            rows=before.rows + len(added),
            articles=before.articles + len(added) - len(killed),
            changes=before.changes + len(added) + len(killed),
            baseline=batch.baseline,
            forwarded=batch.forwarded,
            **state,
        ) as pipe:
            self.articles.write_entries(pipe, batch.entries)
            self.articles.write_deaths(pipe, killed)
            if segment:
                self.articles.add_segment(pipe, segment)
                self.articles.write_sent(pipe, segment.rows, sent)
            reached("batch queued")
        reached("batch stored")
        for outcome, count in batch.outcomes.items():
            metrics.RECORDS.labels(outcome).inc(count)

    def embed(self, batch: Batch, segment: Segment, wanted: Array, sent: Array, current: Current | None) -> Array:
        """Add the wanted articles' vectors or rejects to the batch. Returns `sent` as it will then be."""
        results: Iterable[tuple[int, bytes | Reason]]
        if current and self.kinds:
            results = embed(current.model, segment, wanted)
        else:
            ineligible = np.flatnonzero(wanted & (segment.eligibility != ELIGIBLE)).tolist()
            results = ((index, INELIGIBLE[segment.eligibility[index]]) for index in ineligible)
        sent, pmids = sent.copy(), segment.pmids.tolist()
        for index, result in results:
            if isinstance(result, bytes):
                batch.outgoing.append(Message("vectors", pmid_key(pmids[index]), result, self.number))
                sent[index] = current.model.number if current else WAITING
            elif sent[index] != REJECTED:
                batch.reject(result, pmids[index], int(segment.offsets[index]))
                sent[index] = REJECTED
        return sent

    def withdraw(self, batch: Batch, pmids: Iterable[int]) -> None:
        topics = VECTOR_TOPICS.values()
        batch.outgoing += [Message(topic, pmid_key(pmid), None, self.number) for pmid in pmids for topic in topics]

    def send(self, batch: Batch, cause: str) -> None:
        self._sender.send(batch.outgoing)
        reached(f"{cause} messages sent")
        vectors = [message.value is not None for message in batch.outgoing if message.topic == "vectors"]
        metrics.VECTORS.labels("implicit", cause).inc(sum(vectors))
        metrics.TOMBSTONES.labels("implicit").inc(len(vectors) - sum(vectors))
        for reason, count in batch.reasons.items():
            metrics.REJECTS.labels(reason).inc(count)

    def _note_kinds(self) -> None:
        """When a kind of vector is switched on, every article is waiting for it."""
        before = self.articles.state.kinds
        if before != sorted(self.kinds):
            with self.articles.commit(kinds=sorted(self.kinds), backlog_model=0) as pipe:
                if not set(before).issuperset(self.kinds):
                    pipe.delete(self.articles.sent_key)

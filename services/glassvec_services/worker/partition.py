"""A partition that this worker owns. It is the only writer of its PMIDs, in Kafka and in Redis."""

import time
from collections.abc import Collection, Iterable
from typing import Any

from glassvec.broker.reading import Reader, Received
from glassvec.broker.sending import Sender
from glassvec.messages import VECTOR_TOPICS
from glassvec.segments import Segment
from glassvec.store.articles import NO_ROW, Entry, OwnedArticles
from glassvec.store.control import Reembedding
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.service import Service
from glassvec_services.worker import measures
from glassvec_services.worker.batch import Batch, plan_batch
from glassvec_services.worker.vectors import Current, Kinds, Outlets


class Partition:
    def __init__(self, service: Service, number: int, kinds: Kinds, reader: Reader) -> None:
        self.number, self.control, self._partitions = number, service.control, service.origin.partitions
        self.applied, self.has_gap = time.monotonic(), True
        self.reembedding: Reembedding | None = None
        self.reembed_not_before = 0.0
        # The last owner can store no more, and then send no more. What it sent and did not store is sent again.
        self.articles = OwnedArticles(service.store, number, self._partitions)
        self._note_kinds(kinds)
        self._sender = Sender(service.deployment, f"partition-{number}")
        try:  # Kafka is asked, because Redis may have been rebuilt since a kind was switched off.
            off = [k for k, topic in VECTOR_TOPICS.items() if k not in kinds and reader.was_written(topic, number)]
        except BaseException:
            self.close()
            raise
        self.outlets = Outlets(kinds, off)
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
        sent = self.outlets.settle(batch, segment, current)

        # 3. Send it, in one transaction.
        reached("batch planned")
        self.send(batch, "record")
        if segment:
            measures.observe_delays(batch, segment, sent)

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
        if segment and current:
            measures.count_words(batch, segment, current.model)

    def send(self, batch: Batch, cause: str) -> None:
        self._sender.send(batch.outgoing, in_bulk=cause != "record")
        reached(f"{cause} messages sent")
        for kind in self.outlets.kinds:
            metrics.VECTORS.labels(kind, cause).inc(batch.vectors[kind])
            metrics.TOMBSTONES.labels(kind).inc(batch.tombstones[kind])
        for reason, count in batch.reasons.items():
            metrics.REJECTS.labels(reason).inc(count)

    def _note_kinds(self, kinds: Kinds) -> None:
        """Other kinds call for a new search of the backlog. With another trained model, every article waits for it."""
        before = self.articles.state
        trained = {
            kind: model.name for kind, model in kinds.items() if model and model.name != before.trained.get(kind)
        }
        if trained or before.kinds != sorted(kinds):
            state = {
                "kinds": sorted(kinds),
                "trained": before.trained | trained,
                "backlog_model": 0,
                "settled_model": 0,
            }
            with self.articles.commit(**state) as pipe:
                for kind in trained:
                    pipe.delete(self.articles.sent_key(kind))

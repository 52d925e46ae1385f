"""Sending files."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from glassvec.broker.sending import Sender
from glassvec.broker.topics import ensure_topics, home_of
from glassvec.deployment import Deployment
from glassvec.messages import Message, pmid_key
from glassvec.progress import Advance
from glassvec.records.codec import encode
from glassvec.records.files import read_records
from glassvec.records.order import highest_versions
from glassvec.records.record import Record
from glassvec_services import metrics
from glassvec_services.faults import reached

_UNCONFIRMED_RECORDS = 4000


class Feed:
    """Sending a file twice, or again after part of it, leaves the same articles as sending it once."""

    def __init__(self, deployment: Deployment) -> None:
        self.partitions = ensure_topics(deployment).partitions
        self.sender = Sender(deployment)

    def send_file(self, file: Path, progress: Advance | None = None) -> int:
        """Returns the number of records, once Kafka has them all."""
        sent = self.send(highest_versions(read_records(file, progress=progress)))
        metrics.FED_FILES.inc()
        return sent

    def send(self, records: Iterable[Record]) -> int:
        messages = (Message("records", pmid_key(r.pmid), encode(r), home_of(r.pmid, self.partitions)) for r in records)
        sent = 0
        while some := list(islice(messages, _UNCONFIRMED_RECORDS)):
            self.sender.send(some)
            metrics.FED.inc(len(some))
            sent += len(some)
            reached("records fed")
        return sent

    def close(self) -> None:
        self.sender.close()

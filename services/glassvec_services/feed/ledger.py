"""What the feed has done and what the operator has allowed, in a compacted topic that outlives Redis."""

from contextlib import ExitStack, closing
from datetime import UTC, datetime
from typing import Any, Literal

import orjson

from glassvec.broker.reading import Reader
from glassvec.broker.sending import Sender
from glassvec.broker.topics import ensure_topics
from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.messages import Message
from glassvec_services.feed.plan import Folder, History, NlmFile

SweepEvent = Literal["sweep_waiting", "sweep_approved", "swept"]


class Ledger:
    """Every event has a key of its own and none undoes another, so any number of processes may write."""

    def __init__(self, deployment: Deployment) -> None:
        self._records_topic = ensure_topics(deployment).id
        self._entries: dict[bytes | None, dict[str, Any]] = {}
        self._position = 0
        with ExitStack() as stack:
            self._reader = stack.enter_context(closing(Reader(deployment, "ledger")))
            self._sender = stack.enter_context(closing(Sender(deployment)))
            self.read()
            self._clients = stack.pop_all()

    def close(self) -> None:
        self._clients.close()

    def read(self) -> bool:
        """Take in what was written since the last time. Whether there was anything."""
        before, ends = self._position, self._reader.ends()
        for messages in self._reader.read({0: before}, ends):
            for message in messages:
                self._entries[message.key] = self._parsed(message.value)
        self._position = ends[0]
        return self._position != before

    def history(self) -> History:
        def files(event: str) -> dict[NlmFile, dict[str, Any]]:
            return {file: entry for entry in self._of(event) if (file := NlmFile.named(entry["file"]))}

        return History(
            sent={file: entry["folder"] for file, entry in files("sent").items()},
            skipped=frozenset(files("skipped")),
            swept=max(self.years("swept"), default=-1),
        )

    def last_sent(self, count: int) -> list[dict[str, Any]]:
        """The entries of the files that were sent last, the latest at the end."""
        return sorted(self._of("sent"), key=lambda entry: (entry["time"], entry["file"]))[-count:]

    def years(self, event: SweepEvent) -> set[int]:
        return {entry["year"] for entry in self._of(event)}

    def note_sent(self, file: NlmFile, folder: Folder, md5: str, records: int) -> None:
        """Call it only once Kafka has confirmed every record."""
        self._write("sent", file, file=str(file), folder=folder, md5=md5, records=records)

    def started_with(self) -> set[str]:
        """The MD5s of the files that `up` has sent."""
        return {entry["md5"] for entry in self._of("started_with")}

    def note_started_with(self, md5: str | None) -> None:
        if md5:  # A pipe has none.
            self._write("started_with", md5, md5=md5)

    def note_sweep(self, event: SweepEvent, year: int, **counts: int) -> None:
        self._write(event, year, year=year, **counts)

    def approve_sweep(self, year: int) -> None:
        """The operator's word. It cannot be given ahead, before there is a count to look at."""
        waiting = max(self.years("sweep_waiting"), default=-1)
        if waiting <= self.history().swept:
            raise GlassvecError("No sweep is waiting for approval.")
        if year not in (waiting, 2000 + waiting):
            raise GlassvecError(f"The sweep that is waiting is that of {2000 + waiting}, not {year}.")
        self.note_sweep("sweep_approved", waiting)

    def skip(self, name: str) -> NlmFile:
        """The operator's word that the feed goes on without this file."""
        if not (file := NlmFile.named(name.removesuffix(".xml.gz"))):
            raise GlassvecError(f"--skip-file takes a name like pubmed26n1335, not {name}.")
        if file in self.history().sent:
            raise GlassvecError(f"{file} has been sent already.")
        self._write("skipped", file, file=str(file))
        return file

    def _of(self, event: str) -> list[dict[str, Any]]:
        return [entry for entry in self._entries.values() if entry.get("event") == event]

    def _parsed(self, value: bytes | None) -> dict[str, Any]:
        """Empty for a tombstone, a stray message, or an entry about a records topic that is gone."""
        try:
            entry = orjson.loads(value or b"")
        except orjson.JSONDecodeError:
            return {}
        return entry if isinstance(entry, dict) and entry.get("records_topic") == self._records_topic else {}

    def _write(self, event: str, subject: object, **facts: object) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        entry = {"event": event, **facts, "time": time, "records_topic": self._records_topic}
        self._sender.send([Message("ledger", f"{event}:{subject}".encode(), orjson.dumps(entry))])
        self.read()

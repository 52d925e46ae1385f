"""What a batch of messages does to a partition, worked out before anything is sent or written."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

import xxhash

from glassvec import messages
from glassvec.broker.reading import Received
from glassvec.broker.topics import home_of
from glassvec.errors import InputError
from glassvec.messages import VECTOR_TOPICS, Message, Reason, VectorKind
from glassvec.records.codec import decode, encode
from glassvec.records.order import claim, nlm_year, rank_after
from glassvec.records.record import Record
from glassvec.store.articles import NO_ROW, Entry
from glassvec.store.state import PartitionState

_UNSEEN = Entry(rank=0, digest=-1, row=NO_ROW)


@dataclass
class Batch:
    partition: int
    baseline: int
    forwarded: dict[str, int]
    entries: dict[int, Entry] = field(default_factory=dict)
    """The PMIDs whose entry changes. Those in `changed` still name their old row."""
    changed: dict[int, tuple[int, Record]] = field(default_factory=dict)
    """The last offset and record of each PMID that a subscriber would have seen change at some point.

    One that changes and changes back is here too: an earlier try at these offsets may have sent the change.
    """
    known: set[int] = field(default_factory=set)
    """Those of `changed` for which a subscriber may hold a vector."""
    timestamps: dict[int, int] = field(default_factory=dict)
    """By offset."""
    outgoing: list[Message] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)
    vectors: Counter[VectorKind] = field(default_factory=Counter)
    tombstones: Counter[VectorKind] = field(default_factory=Counter)

    def reject(
        self, reason: Reason, pmid: int | None, offset: int, detail: str = "", kind: VectorKind | None = None
    ) -> None:
        self.outgoing.append(messages.reject(reason, pmid, self.partition, offset, detail, kind))
        self.reasons[reason] += 1

    def add_vector(self, kind: VectorKind, pmid: int, value: bytes) -> None:
        self.outgoing.append(Message(VECTOR_TOPICS[kind], messages.pmid_key(pmid), value, self.partition))
        self.vectors[kind] += 1

    def withdraw(self, kind: VectorKind, pmids: Collection[int]) -> None:
        self.outgoing += [Message(VECTOR_TOPICS[kind], messages.pmid_key(pmid), None, self.partition) for pmid in pmids]
        self.tombstones[kind] += len(pmids)

    def apply(self, offset: int, record: Record, stored: Entry, baseline: int) -> None:
        pmid, claimed = record.pmid, claim(record)
        entry, digest = self.entries.get(pmid, stored), _digest(record)
        rank = rank_after(entry.rank, claimed)
        if rank is None or (claimed is not None and (nlm_year(claimed) or 0) < baseline):
            self.outcomes["superseded"] += 1
            if digest != entry.digest:
                self.reject("superseded", pmid, offset)
            return
        if digest == entry.digest:
            self.outcomes["unchanged"] += 1
        else:
            self.outcomes["deleted" if record.deleted else "revised" if entry.digest > 0 else "new"] += 1
            self.changed[pmid] = offset, record
            if entry.digest > 0 or record.deleted:
                self.known.add(pmid)
        if (rank, digest) != entry[:2]:
            self.entries[pmid] = Entry(rank, digest, entry.row)


def plan_batch(
    received: Iterable[Received],
    state: PartitionState,
    partition: int,
    partitions: int,
    look_up: Callable[[Collection[int]], dict[int, Entry]],
) -> Batch:
    batch = Batch(partition, state.baseline, dict(state.forwarded))
    ours = []
    for message in received:
        if (year := messages.swept_year(message.value or b"")) is not None:
            batch.baseline = max(batch.baseline, year)
        elif (record := _decoded(message, batch)) is None:
            batch.outcomes["malformed"] += 1
        elif (home := home_of(record.pmid, partitions)) != partition:
            origin = [(messages.FORWARDED, f"{partition}:{message.offset}".encode())]
            batch.outgoing.append(Message("records", messages.pmid_key(record.pmid), encode(record), home, origin))
            batch.outcomes["forwarded"] += 1
        elif message.headers and _was_forwarded_before(message, batch.forwarded):
            batch.outcomes["unchanged"] += 1
        else:
            ours.append((message.offset, record, batch.baseline))
            batch.timestamps[message.offset] = message.timestamp
    stored = look_up({record.pmid for _, record, _ in ours})
    for offset, record, baseline in ours:
        batch.apply(offset, record, stored.get(record.pmid, _UNSEEN), baseline)
    return batch


def _decoded(message: Received, batch: Batch) -> Record | None:
    try:
        if not message.value:
            raise InputError('the message is empty; to delete an article, send {"pmid": N, "deleted": true}')
        return decode(message.value)
    except InputError as error:
        key = message.key or b""
        batch.reject("malformed", int(key) if key.isdigit() and len(key) < 19 else None, message.offset, str(error))
        return None


def _was_forwarded_before(message: Received, forwarded: dict[str, int]) -> bool:
    """After a crash or a restore a record is forwarded again, and must not undo what came since."""
    source, _, offset = (dict(message.headers or ()).get(messages.FORWARDED) or b"").partition(b":")
    if not (source.isdigit() and offset.isdigit() and len(source + offset) < 19):
        return False
    if int(offset) <= forwarded.get(source.decode(), -1):
        return True
    forwarded[source.decode()] = int(offset)
    return False


def _digest(record: Record) -> int:
    if record.deleted:
        return 0
    seen = f"{record.year} {record.retracted} {len(record.title)} {record.title}{record.abstract}"
    return xxhash.xxh3_64_intdigest(seen.encode()) or 1

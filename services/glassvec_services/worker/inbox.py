"""What Faust's event loop hands to the ingest thread."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence

from glassvec.broker.reading import Received

BATCH_RECORDS = 2000
_MOST_RECORDS = 8 * BATCH_RECORDS
_MOST_BYTES = 64_000_000
_QUIET_SECONDS = 0.01
_LINGER_SECONDS = 0.5


class Inbox:
    def __init__(self) -> None:
        self.assigned: frozenset[int] = frozenset()
        self.positions: dict[int, int] = {}
        """The way back: how far each owned partition is stored."""
        self._lock = threading.Condition()
        self._waiting: dict[int, deque[Received]] = defaultdict(deque)
        self._since: dict[int, float] = {}
        self._records = self._bytes = 0
        self._last_offer = 0.0

    def assign(self, partitions: set[int]) -> None:
        self.assigned = frozenset(partitions)

    def offer(self, messages: Sequence[Received]) -> bool:
        """Messages of one partition. False if there is no room for them now."""
        with self._lock:
            if self._records >= _MOST_RECORDS or self._bytes >= _MOST_BYTES:
                return False
            self._last_offer = time.monotonic()
            self._since.setdefault(messages[0].partition, self._last_offer)
            self._waiting[messages[0].partition].extend(messages)
            if not self._records:
                self._lock.notify()
            self._records += len(messages)
            self._bytes += sum(len(message.value or b"") for message in messages)
            return True

    def wait(self, seconds: float) -> None:
        """Until there may be a batch to take."""
        with self._lock:
            self._lock.wait(_QUIET_SECONDS / 2 if self._records else seconds)

    def take(self) -> list[Received]:
        """Messages of the partition that has waited longest. While they stream in, batches are left to fill."""
        with self._lock:
            now = time.monotonic()
            for partition, since in self._since.items():
                waiting = self._waiting[partition]
                is_quiet = now - self._last_offer > _QUIET_SECONDS
                if is_quiet or now - since > _LINGER_SECONDS or len(waiting) >= BATCH_RECORDS:
                    batch = [waiting.popleft() for _ in range(min(len(waiting), BATCH_RECORDS))]
                    self._records -= len(batch)
                    self._bytes -= sum(len(message.value or b"") for message in batch)
                    del self._since[partition]
                    if waiting:
                        self._since[partition] = now
                    return batch
            return []

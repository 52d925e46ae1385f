"""Two changes to how kafka-python reads and writes record batches, for which it has no setting.

Importing this module makes them.
"""

from typing import Any

import zstandard
from kafka.record import default_records, memory_records

_COMPRESSION = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, window_log=19, hash_log=17, min_match=7, write_content_size=1
)
"""For vectors, within 2% of the default level's size in under three quarters of its time."""


class _Lenient(bytearray):
    def __getitem__(self, place: Any) -> Any:
        return _Lenient(part) if isinstance(part := super().__getitem__(place), bytearray) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch(default_records.DefaultRecordBatch):  # type: ignore[misc]
    def __next__(self) -> Any:
        """The broker accepts a header whose name is not UTF-8. It must not hold up its partition for ever."""
        try:
            return super().__next__()
        except default_records.CorruptRecordError as error:
            if not isinstance(error.__context__, UnicodeDecodeError):
                raise
            self._buffer: bytearray = _Lenient(self._buffer)
            return super().__next__()


def _compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(compression_params=_COMPRESSION).compress(data)


memory_records.DefaultRecordBatch = _Batch
default_records.zstd_encode = _compress

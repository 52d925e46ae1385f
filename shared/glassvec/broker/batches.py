"""Changes to how kafka-python reads and writes record batches, for which it has no setting.

Importing this module makes them.
"""

from typing import Any, NamedTuple

import zstandard
from kafka.record import default_records, memory_records

from glassvec.deployment import Topic


class Packing(NamedTuple):
    size: int
    """Of a batch before it is compressed, which never makes it larger."""
    compression: zstandard.ZstdCompressionParameters


def _packing(size: int, strategy: int, **search: int) -> Packing:
    parameters = zstandard.ZstdCompressionParameters(
        strategy=strategy, window_log=size.bit_length(), write_content_size=1, **search
    )
    return Packing(size, parameters)


USUAL = _packing(500_000, zstandard.STRATEGY_FAST, hash_log=17, min_match=7)
"""It fits any topic that the services accept, and one record is quick to fetch."""
LARGE: dict[Topic, Packing] = {
    # A term is spelled out once in a batch, if the hash table is large enough to find it again.
    "vectors": _packing(8_000_000, zstandard.STRATEGY_DFAST, hash_log=19, chain_log=16, min_match=7),
    # Titles have these too, so there are half as many again. The longer search takes twice the time and saves 8%.
    "vectors.search": _packing(8_000_000, zstandard.STRATEGY_LAZY, hash_log=20, search_log=3, min_match=6),
}
QUICK = LARGE["vectors"].compression
"""For the large batches that somebody waits for. They are a small part of a topic."""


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


class _Builder(default_records.DefaultRecordBatchBuilder):  # type: ignore[misc]
    compression: zstandard.ZstdCompressionParameters | None = None

    def _maybe_compress(self) -> bool:
        if self.compression is None:
            return bool(super()._maybe_compress())
        header, whole = self.HEADER_STRUCT.size, self._buffer
        packed = zstandard.ZstdCompressor(compression_params=self.compression).compress(memoryview(whole)[header:])
        if header + len(packed) >= len(whole):
            return False
        self._buffer: bytearray = whole[:header] + packed
        return True


def pack_as(records: Any, packing: Packing) -> None:
    """For one of the producer's batches, unless it has been sent."""
    if builder := records._builder:
        records._batch_size = builder._batch_size = packing.size
        builder.compression = packing.compression


memory_records.DefaultRecordBatch = _Batch
memory_records.DefaultRecordBatchBuilder = _Builder

import random

from hypothesis import given
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatch
from kafka.record.memory_records import MemoryRecordsBuilder

from glassvec.broker.batches import LARGE, USUAL, pack_as


@given(st.sampled_from([USUAL, *LARGE.values()]), st.integers(400, 5000), st.booleans(), st.integers())
def test_a_batch_keeps_to_its_size_whether_or_not_it_compresses(packing, size, repeats, seed):
    rng, records, added = random.Random(seed), MemoryRecordsBuilder(2, DefaultRecordBatch.CODEC_ZSTD, 1), []
    pack_as(records, packing._replace(size=size))
    while records.append(0, b"key", value := bytes(300) if repeats else rng.randbytes(rng.randrange(300))):
        added.append(value)
    records.close()
    assert records.size_in_bytes() <= (size // 2 if repeats else size)
    assert [record.value for batch in records.records() for record in batch] == added
    assert sum(len(value) + 12 for value in added) > size - 400

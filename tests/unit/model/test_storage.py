import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from glassvec.arrays import from_lines, from_planes, pack, starts_of, to_lines, to_planes, unpack
from glassvec.model.blocks import Block
from glassvec.model.keyset import look_up, make_table

NEAR_LIMITS = st.sampled_from([1, 2, 3, 127, 128, 129, 254, 255, 256, 509, 510, 70_000, 2**31 - 1])


@given(st.lists(st.dictionaries(NEAR_LIMITS.map(lambda n: n - 1), NEAR_LIMITS)), st.integers(0, 99))
def test_a_block_survives_packing(rows, first):
    entries = np.array([entry for row in rows for entry in sorted(row.items())], np.int64).reshape(-1, 2)
    starts = starts_of(np.array(list(map(len, rows)), np.int64))
    block = Block(first, starts, entries[:, 0].astype(np.uint32), entries[:, 1].astype(np.int32))
    assert all(map(np.array_equal, Block.from_arrays(unpack(pack(block.to_arrays()))), block))


def test_arrays_survive_packing():
    numbers = np.array([0, 256, 2**32 - 1], np.uint32)
    arrays = {
        "lines": from_lines(["", "il-1β", "type 2"]),
        "scalar": np.array(7),
        "empty": np.zeros((0, 3), np.int32),
        "planes": to_planes(numbers),
    }
    back = unpack(pack(arrays))
    np.testing.assert_equal(back, arrays)
    assert to_lines(back["lines"]) == ["", "il-1β", "type 2"]
    assert from_planes(back["planes"]).tolist() == numbers.tolist()


def test_damage_is_noticed():
    data = bytearray(pack({"noise": np.random.default_rng(0).random(100)}))
    data[len(data) // 2] ^= 1
    with pytest.raises(zstandard.ZstdError):
        unpack(bytes(data))


@given(st.lists(st.integers(0, 2**63 - 1), unique=True))
def test_a_table_holds_its_keys_and_no_others(keys):
    held = np.array(keys[::2], np.int64)
    table = make_table(held, np.arange(len(held)))
    assert [look_up(table, key) for key in keys] == [-1 if at % 2 else at // 2 for at in range(len(keys))]

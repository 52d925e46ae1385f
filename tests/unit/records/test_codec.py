from contextlib import suppress

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.errors import InputError
from glassvec.records.codec import decode, encode
from glassvec.records.limits import MAX_TEXT
from glassvec.records.record import NO_PMID, Record

IDENTITY = {
    "pmid": st.integers(1, 2**63 - 1),
    "version": st.integers(1, 65_535),
    "nlm_file": st.sampled_from([None, "pubmed26n1335"]),
}
ARTICLES = st.builds(
    Record,
    title=st.text(),
    abstract=st.text(),
    year=st.none() | st.integers(1, 9999),
    retracted=st.booleans(),
    **IDENTITY,
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 2**64 - 1) | st.floats() | st.text(max_size=5), st.lists
)


@given(ARTICLES | st.builds(Record, deleted=st.just(True), **IDENTITY))
def test_round_trip(record):
    assert decode(encode(record)) == record


def test_keys_of_the_messages():
    assert encode(Record(NO_PMID, "T", "A")) == (
        b'{"pmid":null,"title":"T","abstract":"A","year":null,"retracted":false,"version":1}'
    )
    assert encode(Record(7, deleted=True, nlm_file="pubmed26n1335")) == (
        b'{"pmid":7,"deleted":true,"version":1,"nlm_file":"pubmed26n1335"}'
    )


@pytest.mark.parametrize(
    ("message", "record"),
    [
        ('{"pmid": "7", "title": "T", "abstract": null, "mesh": []}', Record(7, "T")),
        ('{"pmid": 7.0, "abstract": "A", "year": 2019.0, "deleted": false}', Record(7, "", "A", 2019)),
        ('{"PMID": 7, "title": "T", "Abstract": "A", "year": "2019"}', Record(7, "T", "A", 2019)),
        ('{"pmid": 7, "deleted": true, "title": "T"}', Record(7, deleted=True)),
    ],
)
def test_messages_of_other_producers(message, record):
    assert decode(message.encode()) == record


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (b"", "not valid JSON"),
        (b'{"pmid": 7, "title": "\xff"}', "not valid JSON"),
        (b'{"pmid": 7, "title": "\\ud800"}', "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="nested"),
        (b"[7]", "JSON object"),
        (b'{"title": "T"}', "no PMID"),
        (b'{"pmid": 7, "text": "T"}', 'needs "title" or "abstract"'),
        (b'{"pmid": 7, "deleted": false}', 'needs "title" or "abstract"'),
        (b'{"pmid": 7, "deleted": "false"}', "true or false"),
        (b'{"pmid": true, "title": "T"}', "PMID must be"),
        (b'{"pmid": 0, "title": "T"}', "PMID must be"),
        (b'{"pmid": 7.5, "title": "T"}', "PMID must be"),
        (b'{"pmid": 9223372036854775808, "title": "T"}', "PMID must be under"),
        (b'{"pmid": 7, "title": ["T"]}', "must be a string"),
        (b'{"pmid": 7, "title": "T", "year": 10000}', "year must be"),
        (b'{"pmid": 7, "title": "T", "version": 65536}', "version must be"),
        (b'{"pmid": 7, "title": "T", "nlm_file": "pubmed26n1335.xml"}', "nlm_file must be"),
    ],
)
def test_invalid_messages(message, reason):
    with pytest.raises(InputError, match=reason):
        decode(message)


def test_the_longest_record_fits_in_a_message():
    longest = Record(2**63 - 1, "", "\x01" * MAX_TEXT, 9999, version=65_535, nlm_file="pubmed26n1335")
    assert len(encode(decode(encode(longest)))) < 900_000
    longest.title = "x"
    with pytest.raises(InputError, match="limit is 140,000"):
        decode(encode(longest))


@given(ARTICLES, st.sampled_from(Record.__slots__), VALUES)
def test_any_value_gives_a_valid_record_or_a_reason(record, key, value):
    with suppress(InputError):
        record = decode(orjson.dumps(orjson.loads(encode(record)) | {key: value}))
    assert decode(encode(record)) == record

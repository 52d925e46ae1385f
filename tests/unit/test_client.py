"""What a subscriber's program uses that needs no server."""

from dataclasses import replace
from pathlib import Path

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec import (
    DIMENSIONS,
    Batch,
    Deployment,
    GlassvecError,
    Pair,
    PairWithdrawn,
    Stamp,
    Subscriber,
    SynonymTable,
    Vector,
    VectorDeleted,
)
from glassvec.client.settings import find_deployment
from glassvec.client.stamp import Position
from glassvec.local_stack import Ports
from glassvec.model.vocabulary import MOST_IDS, UNIT_BITS
from glassvec.synonym_files import lines
from glassvec.text.tokens import split
from glassvec_services.local.ports import announce
from tests.support.topics import applied, pair, vector

NUMBERS, PROBABILITIES = st.integers(0, 4), st.sampled_from([0.9, 0.95])
PAIR_CHANGES = st.builds(pair, NUMBERS, PROBABILITIES) | NUMBERS.map(lambda n: PairWithdrawn(*pair(n)[:2]))
CHANGES = st.builds(vector, NUMBERS, NUMBERS) | st.builds(VectorDeleted, NUMBERS) | PAIR_CHANGES
WEIGHTS = st.dictionaries(st.integers(0, MOST_IDS - 1), st.floats(1e-6, 1e3), min_size=1, max_size=20)


def test_the_declared_width_is_that_of_the_id_space():
    assert MOST_IDS <= DIMENSIONS == 1 << UNIT_BITS == 2097152


@given(WEIGHTS)
def test_conversions_keep_every_weight(weights):
    sparse = Vector(list(weights), [f"t{n}.5" for n in weights], list(weights.values()), 1, "one")
    qdrant = sparse.to_qdrant()
    assert list(zip(qdrant["indices"], qdrant["values"], strict=True)) == sorted(weights.items())
    entries, width = sparse.to_pgvector().split("/")
    parsed = [entry.split(":") for entry in entries.strip("{}").split(",")]
    assert [(int(index) - 1, float(value)) for index, value in parsed] == sorted(weights.items())
    assert int(parsed[-1][0]) <= int(width) == DIMENSIONS
    assert sparse.to_elasticsearch() == {f"t{n}_5": weight for n, weight in weights.items()}
    assert sparse.normalized().dot(sparse.normalized()) == pytest.approx(1)


def test_elasticsearch_gets_distinct_keys_and_positive_weights():
    assert split("a_b 1.5") == ["a", "_", "b", "1.5"], "a term with an underscore could meet one with a dot"
    assert replace(vector(1), weights=[1.0, 0.0]).to_elasticsearch() == {"term 1": 1}
    message = {"pmid": 1, "model": "x", "space": "x", "year": None, "retracted": True, "weights": [0.6, -0.8]}
    dense = Vector.from_json(orjson.dumps(message))
    assert dense == Vector([0, 1], ["0", "1"], [0.6, -0.8], "x", "x", 1, None, True)
    with pytest.raises(GlassvecError, match="dense_vector"):
        dense.to_elasticsearch()


@given(st.lists(CHANGES), st.lists(CHANGES))
def test_a_batch_in_any_order_does_what_its_changes_do(before, changes):
    batch = Batch.of(changes, Stamp({}))
    collapsed = [*batch.vectors, *map(VectorDeleted, batch.deleted), *batch.pairs]
    collapsed += [PairWithdrawn(*terms) for terms in batch.withdrawn]
    assert applied(before + collapsed) == applied(before + collapsed[::-1]) == applied(before + changes)


@given(st.lists(st.lists(PAIR_CHANGES)))
def test_a_table_is_what_its_changes_leave(batches):
    table = SynonymTable()
    for changes in batches:
        batch = Batch.of(changes, Stamp({}))
        table.update(batch.pairs, batch.withdrawn)
    held = applied(change for changes in batches for change in changes).values()
    assert len(table) == len(held)
    for one, other, probability, _ in held:
        assert (table.synonyms(one), table.synonyms(other)) == ({other: probability}, {one: probability})


def test_a_query_is_expanded_by_its_longest_phrases_and_pairs_are_not_chained():
    pairs = [("heart attack", "mi", 0.9), ("cardiac", "heart", 0.95), ("mi", "michigan", 0.99), ("il-2", "il2", 1)]
    table = SynonymTable(Pair(*fields, "") for fields in pairs)
    assert table.expand("Heart-attack and IL-2?") == [["heart attack", "mi"], ["and"], ["il-2", "il2"]]
    assert table.expand("heart, attack") == table.expand("heart attack", 0.92) == [["heart", "cardiac"], ["attack"]]
    assert list(table.synonyms("MI")) == ["michigan", "heart attack"]
    assert table.expand(" ") == []


def test_solr_rules_are_escaped_and_not_chained():
    pairs = [Pair("b", "c", 0.9, ""), Pair("1,25-d", "b", 0.99, "")]
    assert list(lines(pairs, "solr")) == [r"1\,25-d => 1\,25-d, b", r"b => b, 1\,25-d, c", "c => c, b"]


def test_settings_come_from_the_variables_or_the_local_stack(monkeypatch, tmp_path):
    monkeypatch.setenv("GLASSVEC_HOME", str(tmp_path))
    monkeypatch.setenv("GLASSVEC_KAFKA", "")
    with pytest.raises(GlassvecError, match="Start `glassvec up`"):
        next(iter(Subscriber()))
    with announce(tmp_path, Ports(21001, 21002, 21003)):
        assert find_deployment().kafka == "127.0.0.1:21001"
        settings = {"kafka": "127.0.0.1:1", "kafka_tls": True, "kafka_ca_file": Path("ca.pem"), "partitions": 3}
        settings |= {"kafka_username": "u", "kafka_password": "p", "kafka_sasl": "SCRAM-SHA-512", "topic_prefix": "x"}
        for name, value in settings.items():
            monkeypatch.setenv(f"GLASSVEC_{name.upper()}", str(value))
        assert find_deployment() == Deployment(**settings)
    for name in ("GLASSVEC_KAFKA_SASL", "GLASSVEC_KAFKA_TLS"):
        monkeypatch.setenv(name, "maybe")
        with pytest.raises(GlassvecError, match=f"{name} cannot be 'maybe'"):
            find_deployment()


def test_a_stamp_is_read_from_a_file_as_an_editor_saves_it(tmp_path):
    stamp = Stamp({"vectors:0": Position("id", 5, 1.5e9, "one")})
    with pytest.raises(GlassvecError, match="Only an export of the running service"):
        Stamp.load(tmp_path)
    (tmp_path / "stamp.json").write_text(stamp.to_json(), "utf-8-sig", newline="\r\n")
    assert Stamp.load(tmp_path) == stamp
    for text in ("", "[]", '{"positions": {"vectors:0": {}}}', stamp.to_json().replace(": 5", ": -5")):
        with pytest.raises(GlassvecError, match="not a stamp"):
            Stamp.from_json(text)

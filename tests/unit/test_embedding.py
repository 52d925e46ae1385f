"""Vectors of every kind, and their messages."""

import io
from importlib.resources import files

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from glassvec import batch, vector_json
from glassvec.arrays import starts_of
from glassvec.embedding import DECIMALS, embed, vectors_of
from glassvec.errors import GlassvecError
from glassvec.messages import VECTOR_KINDS, VECTOR_TOPICS
from glassvec.model.settings import ModelSettings
from glassvec.model.vectors import Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.progress import silent
from glassvec.records.record import NO_PMID, Record
from glassvec.segments import Segment
from glassvec.training.doc2vec import train_pvtopic
from glassvec.training.pvtopic import PvTopic
from glassvec.training.sentences import Sentences
from glassvec.training.settings import ParagraphTraining
from tests.support.corpora import make_records

RECORDS = make_records(300, seed=0)


def segment_of(records):
    return Segment.from_records(records, range(len(records)))


def results(model, records, kind):
    found = embed(model, segment_of(records), np.ones(len(records), bool), kind)
    return [orjson.loads(result) if isinstance(result, bytes) else result for _, result in found]


def trained(records, **settings):
    return train_pvtopic(Sentences(batch.Corpus([records]), 2), ParagraphTraining(**settings), silent)


@pytest.fixture(scope="module")
def models():
    model = batch.build(batch.Corpus([RECORDS]).job(ModelSettings(synonyms=False))).model
    return {"implicit": model, "search": model, "pvtopic": trained(RECORDS, dimensions=24)}


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.floats(-4000, 4000, width=32)), max_size=5), max_size=5))
def test_arrays_are_written_as_a_json_library_would(rows):
    terms = ["il-2", 'a "b" \\', "β cell", "x" * 180]
    ids, weights = (np.array([item[n] for row in rows for item in row], t) for n, t in enumerate(("u4", "f4")))
    vectors = Vectors(starts_of(np.array([len(row) for row in rows], int)), ids, weights)
    columns = [*vector_json.ids_and_terms(vectors, Vocabulary(terms)), vector_json.weights(vectors, 3)]
    for index, row in enumerate(rows):
        rounded = [float(np.round(weight, 3)) or (-0.001 if weight < 0 else 0.001) for _, weight in row]
        expected = [[number for number, _ in row], [terms[number] for number, _ in row], rounded]
        assert [bytes(column.of(index)) for column in columns] == [orjson.dumps(v)[1:] * bool(v) for v in expected]


@pytest.mark.parametrize("kind", VECTOR_KINDS)
def test_a_message_holds_the_vector_and_fits_its_schema(models, kind):
    records = [record for record in RECORDS if len(record.abstract.split()) > 30][:10]
    schema = orjson.loads(files("glassvec").joinpath(f"schemas/{VECTOR_TOPICS[kind]}.json").read_bytes())
    starts, ids, weights = vectors_of(models[kind], segment_of(records).texts, np.ones(10, bool), kind)
    for index, message in enumerate(results(models[kind], records, kind)):
        Draft202012Validator(schema).validate(message)
        own = slice(*starts[index : index + 2])
        assert message["pmid"] == records[index].pmid
        assert message["weights"] == pytest.approx(weights[own], abs=10 ** -DECIMALS[kind])
        if kind == "pvtopic":
            assert message["model"] == message["space"] == models[kind].name
        else:
            assert message["terms"] == models[kind].names[message["ids"]].tolist()
            assert message["ids"] == ids[own].tolist()
        if kind != "implicit":
            assert np.linalg.norm(message["weights"]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("kind", VECTOR_KINDS)
def test_only_an_implicit_vector_needs_an_abstract(models, kind):
    title = RECORDS[0].title
    records = [Record(1, title), Record(NO_PMID, title, "Short."), Record(3, "Qqq", "qqq " * 30), Record(4, "Qqq")]
    found = results(models[kind], records, kind)
    if kind == "implicit":
        assert found == ["no_abstract", "too_short", "no_known_terms", "no_abstract"]
    else:
        assert (found[0]["pmid"], found[1]["pmid"], found[1]["record"]) == (1, None, 2)
        assert found[2:] == ["no_known_terms"] * 2


def test_a_kind_needs_its_own_model(models):
    with pytest.raises(GlassvecError, match="trained pvtopic model"):
        results(models["search"], RECORDS[:1], "pvtopic")


def test_pvtopic_depends_on_the_text_and_the_model_alone(models, tmp_path):
    model = models["pvtopic"]
    with (tmp_path / "model").open("wb") as file:
        model.save(file)
    together = results(model, RECORDS[:20], "pvtopic")
    assert results(PvTopic.load(tmp_path / "model"), RECORDS[19::-1], "pvtopic") == together[::-1]
    assert results(model, RECORDS[7:8], "pvtopic") == together[7:8]
    assert trained(RECORDS, dimensions=24).name == model.name != trained(RECORDS[1:], dimensions=24).name


def test_pvtopic_puts_new_texts_of_one_subject_together():
    random = np.random.default_rng(0)
    subjects = np.array(["".join(random.choice(list("bcdfghjklm"), 8)) for _ in range(1000)]).reshape(10, 100)
    records = [Record(n + 1, "", " ".join(random.choice(subjects[n % 10], 60))) for n in range(540)]
    found = results(trained(records[:500], dimensions=16), records[500:], "pvtopic")
    units = np.array([message["weights"] for message in found])
    assert (np.argsort(units @ units.T)[:, -2] % 10 == np.arange(40) % 10).all()


@pytest.mark.parametrize("damage", ["missing", "folder", "empty", "text", "cut", "array", "pickle"])
def test_a_bad_pvtopic_file_is_named(models, tmp_path, damage):
    path, whole, array, pickled = tmp_path / "model", io.BytesIO(), io.BytesIO(), io.BytesIO()
    models["pvtopic"].save(whole)
    np.save(array, np.ones(3))
    np.savez(pickled, words=np.array([{}]))
    contents = {"empty": b"", "text": b"2 3\n", "cut": whole.getvalue()[:-99]}
    contents |= {"array": array.getvalue(), "pickle": pickled.getvalue()}
    if damage == "folder":
        path.mkdir()
    elif damage != "missing":
        path.write_bytes(contents[damage])
    with pytest.raises(GlassvecError, match=f"{path}: .*glassvec train pvtopic"):
        PvTopic.load(path)

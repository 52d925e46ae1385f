"""What a worker sends for each kind of vector, in the cases that are hard to bring about on a running service."""

from dataclasses import replace

import numpy as np
import orjson
import pytest

from glassvec import batch
from glassvec.errors import GlassvecError
from glassvec.model.settings import ModelSettings
from glassvec.segments import Segment
from glassvec.store.articles import OWED, REJECTED, WAITING, StoredSegment
from glassvec.store.state import Published
from glassvec_services.cli.options import WorkerOptions
from glassvec_services.worker import chores
from glassvec_services.worker.batch import Batch
from glassvec_services.worker.vectors import Current, Outlets
from tests.support.corpora import make_pvtopic, make_records

RECORDS = make_records(200, seed=0)
SEGMENT = Segment.from_records([RECORDS[0], RECORDS[1], replace(RECORDS[2], abstract="")], range(3))
BOTH = {"implicit": None, "search": None}


@pytest.fixture(scope="module")
def current():
    model = batch.build(batch.Corpus([RECORDS]).job(ModelSettings(synonyms=False))).model
    return Current(Published("g", 0, [], {"model": 1}, 0, outdated_through=0), model)


def stored(**sent):
    return StoredSegment(SEGMENT, np.ones(3, bool), {kind: np.array(numbers) for kind, numbers in sent.items()})


def said(some):
    """Each message's topic and PMID, and whether it has a value."""
    return sorted((message.topic, int(message.key), message.value is not None) for message in some.outgoing)


def test_with_no_model_a_revision_is_owed_where_a_kind_is_on_and_withdrawn_where_it_is_off():
    some = Batch(0, 0, {}, known={2, 3, 9})
    sent = Outlets({"implicit": None}, ["search"]).settle(some, SEGMENT, None)
    assert {kind: numbers.tolist() for kind, numbers in sent.items()} == {"implicit": [WAITING, OWED, REJECTED]}
    withdrawn = [("vectors", 3), ("vectors", 9), *(("vectors.search", pmid) for pmid in (2, 3, 9))]
    assert said(some) == [("rejects", 3, True), *((topic, pmid, False) for topic, pmid in withdrawn)]


def test_a_kind_that_is_switched_off_while_it_owes_a_vector_withdraws_the_old_one():
    some = Batch(0, 0, {})
    sent = Outlets({}, ["search"]).withdraw_stale(some, stored(search=[WAITING, OWED, 1]))
    assert said(some) == [("vectors.search", 2, False)]
    assert sent["search"].tolist() == [WAITING, WAITING, 1]


def test_a_kind_that_is_switched_on_gives_every_article_a_vector_or_a_reason(current):
    some, outlets, rows = Batch(0, 0, {}), Outlets(BOTH, []), stored(implicit=[WAITING] * 3, search=[1] * 3)
    sent = outlets.send_again(some, rows, outlets.due(rows, current), current)
    assert said(some) == [("rejects", 3, True), ("vectors", 1, True), ("vectors", 2, True), ("vectors", 3, False)]
    assert [orjson.loads(m.value)["kind"] for m in some.outgoing if m.topic == "rejects"] == ["implicit"]
    assert not np.any(list(outlets.due(stored(**rows.sent | sent), current).values()))


def test_a_new_model_renews_only_the_kinds_that_are_made_from_it(current):
    later = Current(replace(current.published, outdated_through=1), replace(current.model, number=2))
    outlets = Outlets(BOTH | {"pvtopic": make_pvtopic(0)}, [])
    due = outlets.due(stored(implicit=[1, 2, REJECTED], search=[2, 1, REJECTED], pvtopic=[1, REJECTED, OWED]), later)
    assert [np.flatnonzero(wanted).tolist() for wanted in due.values()] == [[0], [1, 2], [2]]


@pytest.mark.parametrize(
    ("most", "first", "next_row"), [(1, [[0], []], 2), (2, [[0], [2]], 3)], ids=["cut short", "whole"]
)
def test_a_step_goes_on_from_the_first_article_that_it_left(most, first, next_row):
    due = {"implicit": np.array([True, False, False]), "search": np.array([False, False, True])}
    some, row = chores._first(stored(), due, most)
    assert ([np.flatnonzero(wanted).tolist() for wanted in some.values()], row) == (first, next_row)
    assert chores._first(stored(), {}, most) == ({}, 3)


@pytest.mark.parametrize(
    ("vectors", "kinds"),
    [(None, [*BOTH]), ("", [*BOTH]), ("Search, implicit,", [*BOTH]), ("search", ["search"]), ("NONE", [])],
)
def test_kinds_are_chosen_by_a_list(vectors, kinds):
    assert list(WorkerOptions(vectors=vectors).kinds) == kinds


@pytest.mark.parametrize(("vectors", "advice"), [("dense", "any of"), ("none,search", "any of"), ("pvtopic", "train")])
def test_a_wrong_list_of_kinds_is_refused_at_once(vectors, advice):
    with pytest.raises(GlassvecError, match=advice):
        WorkerOptions(vectors=vectors)

"""What a worker sends for each kind of vector, in the cases that are hard to bring about on a running service."""

from dataclasses import replace

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec import batch
from glassvec.errors import GlassvecError
from glassvec.model.settings import ModelSettings
from glassvec.model.vocabulary import Vocabulary
from glassvec.records.record import Record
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


def test_a_kind_that_is_switched_off_while_it_owes_a_vector_withdraws_the_old_one(current):
    some, outlets, rows = Batch(0, 0, {}), Outlets({}, ["search"]), stored(search=[WAITING, OWED, 1])
    sent = outlets.send_again(some, rows, outlets.due(rows, current), current)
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


def test_a_term_is_looked_for_until_its_model_is_settled_and_an_abbreviation_always(current):
    terms = ["zika", "act", "ACT", "therapy", "act therapy"]
    texts = Segment.from_records([Record(1, "zika"), Record(2, "an ACT"), Record(3, "ACT therapy")], range(3))
    model = replace(current.model, number=3, vocabulary=Vocabulary(terms), admitted=np.array([2, 1, 2, 1, 1]))
    rows = StoredSegment(texts, np.ones(3, bool), {"search": np.ones(3, int)})
    later, outlets = Current(current.published, model), Outlets({"search": None}, [])
    due = [outlets.due(rows, later, settled)["search"].tolist() for settled in (1, 2)]
    assert due == [[True, True, False], [False, True, False]]


class Shelf:
    """Segments of three articles each."""

    def __init__(self, size):
        self.whole = Segment.from_records(RECORDS[:size], range(size))

    def segment_from(self, row, kinds):
        if row >= len(self.whole):
            return None
        segment = self.whole.select(self.whole.rows // 3 == row // 3)
        return StoredSegment(segment, segment.rows >= row, dict.fromkeys(kinds, segment.rows))


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=40), st.integers(1, 30))
def test_steps_gather_each_due_article_once_with_its_own_text(marks, most):
    shelf, row, seen = Shelf(len(marks)), 0, []

    def due_in(some):
        return dict(zip(BOTH, np.array(marks)[some.segment.rows].T & some.live, strict=True))

    while found := chores.gather(shelf, row, BOTH, due_in, most):
        segment, row = found.stored.segment, found.next_row
        assert len(segment) <= most and found.stored.sent["search"].tolist() == segment.rows.tolist()
        assert np.array_equal(segment.texts.word_counts(), shelf.whole.texts.word_counts()[segment.rows])
        seen += zip(segment.rows.tolist(), zip(*found.due.values(), strict=True), strict=True)
    assert seen == [(row, mark) for row, mark in enumerate(marks) if any(mark)]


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

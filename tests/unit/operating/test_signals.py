"""Drift, liveness, pace, the state that `status` names, and logs."""

import logging
import math
import sys
import threading

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.arrays import starts_of
from glassvec.errors import GlassvecError
from glassvec.model.drift import drift, drift_sample
from glassvec.model.vectors import Vectors
from glassvec_services import logs
from glassvec_services.health import COMPUTING_SECONDS, TURN_SECONDS, Liveness
from glassvec_services.refresher.pace import Pace
from glassvec_services.status import STALE_FEED_SECONDS, condition, seconds_left
from glassvec_services.watch import Question

models = st.lists(st.dictionaries(st.integers(0, 8), st.integers(1, 0xFFFF)), min_size=1, max_size=8)


def as_vectors(rows):
    ids, weights = [id for row in rows for id in row], [weight for row in rows for weight in row.values()]
    return Vectors(starts_of(np.array(list(map(len, rows)))), np.array(ids, np.uint32), np.array(weights, np.uint16))


@given(models, models, st.integers(1, 8))
def test_drift_is_the_mean_cosine_distance_of_the_sampled_terms(old, new, size):
    def cosine(one, other):
        dot = sum(weight * other.get(id, 0) for id, weight in one.items())
        return dot and dot / math.hypot(*one.values()) / math.hypot(*other.values())

    sample = drift_sample(as_vectors(old), size)
    assert len(sample["terms"]) == min(size, sum(map(bool, old)))
    moved = [1 - cosine(old[term], new[term] if term < len(new) else {}) for term in sample["terms"]]
    assert drift(sample, as_vectors(new)) == (pytest.approx(np.mean(moved), abs=1e-4) if moved else None)
    assert not drift(sample, as_vectors(old))


def test_a_loop_is_alive_while_it_keeps_its_word_however_long_it_runs():
    now = 0
    liveness = Liveness(lambda: now)
    for _ in range(100):
        liveness.progress("ingest")
        now += TURN_SECONDS
        assert not liveness.problems()
    now += 1
    assert liveness.problems() == [f"No progress in ingest for {TURN_SECONDS + 1} s."]


def test_a_task_must_end_in_time_and_is_then_forgotten():
    now = 0
    liveness = Liveness(lambda: now)
    with pytest.raises(KeyError), liveness.during("a task", COMPUTING_SECONDS):
        now += COMPUTING_SECONDS + 1
        assert liveness.problems()
        raise KeyError
    assert not liveness.problems()


def test_callers_share_a_question_that_is_still_open():
    answered, asked = threading.Event(), []
    question = Question(lambda: (asked.append(1), answered.wait()))
    first = question.put()
    assert question.put() is first
    answered.set()
    first.result()
    question.put().result()
    assert len(asked) == 2


@given(idle=st.integers(1, 300), busy=st.integers(3, 300), rate=st.integers(1, 10_000))
def test_the_pace_leaves_out_the_time_before_the_work_and_falls_to_nothing_after_it(idle, busy, rate):
    pace = Pace()
    counts = [7] * idle + [7 + rate * second for second in range(1, busy + 1)]
    assert [pace.per_second(now, count) for now, count in enumerate(counts)][-1] == pytest.approx(rate)
    assert [pace.per_second(len(counts) + now, counts[-1]) for now in range(200)][-1] == 0


def facts(*, roles=("feed", "worker", "refresher"), failing=None, files=0, age=0, **changes):
    feed = {"files_due": files, "records_due": 30_000 * files, "newest_time": 1e9 - age}
    services = [{"role": role, "error": role == failing, "pace": {"records": 1000, "vectors": 0}} for role in roles]
    idle = {"lag": 0, "vectors_pending": False, "backlog_rows": 0, "changes_since_model": 0, "held": False}
    return {"time": 1e9, "model": {"model": 1}, "feed": feed, "services": services} | idle | changes


@pytest.mark.parametrize(
    ("given", "state"),
    [
        (facts(), "current"),
        (facts(roles=()), "current"),
        (facts(model=None, feed=None), "empty"),
        (facts(files=900, lag=5, model=None), "catching up"),
        (facts(vectors_pending=True), "catching up"),
        (facts(changes_since_model=1, held=True, roles=()), "held"),
        (facts(age=STALE_FEED_SECONDS + 1), "stale"),
        (facts(lag=1, roles=["refresher"]), "stalled"),
        (facts(files=1, roles=["worker"]), "stalled"),
        (facts(changes_since_model=1, failing="refresher"), "stalled"),
    ],
)
def test_status_names_the_state(given, state):
    assert condition(given)[0] == state


def test_the_time_left_counts_the_files_still_to_send_and_only_what_moves():
    assert seconds_left(facts(files=100, lag=50_000, backlog_rows=9)) == {"records": 3050}


@given(st.text(st.characters()))
def test_any_message_is_one_line_of_json(text):
    try:
        raise ValueError(text)
    except ValueError:
        record = logging.LogRecord("glassvec", logging.ERROR, "", 0, "%s", (text,), sys.exc_info())
    line = logs.JsonLines().format(record)
    assert "\n" not in line and orjson.loads(line).keys() >= {"time", "level", "message", "pid", "exception"}


@pytest.mark.parametrize(("is_terminal", "chosen", "is_json"), [(1, None, False), (0, None, True), (0, "Text", False)])
def test_logs_are_plain_on_a_terminal(monkeypatch, capsys, is_terminal, chosen, is_json):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(logging.root, "handlers", [])
    if chosen:
        monkeypatch.setenv("GLASSVEC_LOG_FORMAT", chosen)
    logs.set_up_logs()
    logging.getLogger("glassvec").info("Hello.")
    assert capsys.readouterr().err.endswith("}\n" if is_json else "] Hello.\n")
    monkeypatch.setenv("GLASSVEC_LOG", "loud")
    with pytest.raises(GlassvecError, match="GLASSVEC_LOG must be one of"):
        logs.set_up_logs()

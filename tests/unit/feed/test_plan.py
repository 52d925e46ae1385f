"""What the follower decides, in worked cases and against any partial view of NLM's folders."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec_services.feed.plan import History, NlmFile, make_plan
from glassvec_services.feed.sweep import Count


def files(year, baseline=(), updates=()):
    folders = {"baseline": baseline, "updatefiles": updates}
    return {NlmFile(year, number): folder for folder, numbers in folders.items() for number in numbers}


OLD = files(25, [1, 2], [3])
LOADED = History(OLD, swept=25)


def test_the_baseline_goes_first_and_the_sweep_waits_until_it_is_sent():
    listed = files(26, [2, 1], [4, 3])
    assert make_plan(listed, History()) == (sorted(listed), [], None)
    assert make_plan(listed, History(listed)) == ([], [], 26)
    assert make_plan(listed, History(listed, swept=26)) == ([], [], None)


@pytest.mark.parametrize(
    "listed",
    [
        pytest.param(files(26, [1, 2]), id="no update yet"),
        pytest.param(files(26, [1, 2]) | files(25, [], [3]), id="only the old year's updates"),
        pytest.param(files(26, [1, 2], [4]), id="the last file is missing"),
        pytest.param(files(26, [1, 3], [4]), id="a file between is missing"),
        pytest.param(files(26, [2, 3], [4]), id="the first file is missing"),
        pytest.param(files(26, [], [1, 2, 3]), id="no baseline folder"),
    ],
)
def test_no_sweep_without_evidence(listed):
    assert make_plan(listed, History(OLD | listed, swept=25)).sweep is None


def test_a_skipped_file_closes_a_gap_but_leaves_its_baseline_incomplete():
    listed, gap = files(26, [1, 3], [4]), NlmFile(26, 2)
    assert make_plan(listed, History()) == ([(26, 1)], [gap], None)
    assert make_plan(listed, History(skipped=frozenset([gap]))) == (sorted(listed), [], None)
    assert make_plan(files(26, [1, 2, 3], [4]), History(listed, frozenset([gap]))) == ([], [], None)


def test_the_old_updates_flow_until_the_new_baseline_is_whole():
    assert make_plan(files(25, [], [3, 4]) | files(26, [2]), LOADED) == ([(25, 4)], [(26, 1)], None)
    assert make_plan(files(25, [], [3, 4]) | files(26, [1]), LOADED).due == [(25, 4), (26, 1)]
    assert make_plan(files(25, [], [3, 4]) | files(26, [1], [2]), LOADED).due == [(26, 1), (26, 2)]


def test_a_gap_in_the_old_year_does_not_hold_up_the_new():
    assert make_plan(files(25, [], [5]) | files(26, [1]), LOADED) == ([(26, 1)], [(25, 4)], None)


def test_an_old_baseline_is_not_loaded_once_a_new_one_has_begun():
    assert make_plan(OLD | files(26, [1]), History()) == ([(26, 1)], [], None)


def test_a_mirror_that_lags_a_year_is_not_followed_back():
    assert make_plan(files(24, [1], [2]), LOADED) == ([], [], None)


def test_updates_only_starts_where_the_folder_does_and_never_sweeps():
    def plan(listed, sent):
        return make_plan(listed, History(sent), updates_only=True)

    assert plan(files(26, [1, 2], [3, 4, 6]), {}) == ([(26, 3), (26, 4)], [(26, 5)], None)
    assert plan(files(26, [], [9]), files(26, [], [7])) == ([], [(26, 8)], None)
    assert plan(files(26, [], [3, 7, 8]), files(26, [], [7])) == ([(26, 3), (26, 8)], [], None)
    assert plan(files(26, [], [8]), files(26, [1, 2])) == ([(26, 8)], [], None)
    assert plan(files(26, [], [5]), OLD) == ([(26, 5)], [], None)
    assert plan(OLD, OLD).sweep is None


def test_only_over_one_percent_needs_approval():
    counts = Count(0, 0), Count(10, 1000), Count(11, 1000)
    assert [count.needs_approval for count in counts] == [False, False, True]


@st.composite
def published(draw):
    """Every file of a few years."""
    truth = {}
    for year in range(25, draw(st.integers(26, 28))):
        size, updates = draw(st.integers(1, 4)), draw(st.integers(1, 3))
        truth |= files(year, range(1, size + 1), range(size + 1, size + updates + 1))
    return truth


def follow(data, truth, updates_only):
    """Follow partial listings, being cut off at any point, then the whole one. Yields each history and its plan."""
    history = History()
    for is_last in [False] * data.draw(st.integers(0, 6)) + [True]:
        listed = {file: folder for file, folder in truth.items() if is_last or data.draw(st.integers(0, 3))}
        for _ in range(99 if is_last else data.draw(st.integers(1, 8))):
            plan = make_plan(listed, history, updates_only=updates_only)
            assert plan.due == sorted(set(plan.due))
            assert set(plan.due) <= listed.keys() - history.sent.keys()
            assert not set(plan.gaps) & (listed.keys() | history.sent.keys())
            yield history, plan
            if plan.due:
                history = replace(history, sent=history.sent | {plan.due[0]: listed[plan.due[0]]})
            elif plan.sweep:
                history = replace(history, swept=plan.sweep)
            else:
                break


@settings(max_examples=200)
@given(published(), st.data())
def test_whatever_is_listed_files_go_in_order_and_only_a_complete_baseline_is_swept(truth, data):
    for history, plan in follow(data, truth, updates_only=False):
        if plan.due:
            year, number = plan.due[0]
            assert number == 1 or (year, number - 1) in history.sent
            assert year >= history.swept
        if plan.sweep:
            baseline = {file for file, folder in truth.items() if (file.year, folder) == (plan.sweep, "baseline")}
            assert baseline <= history.sent.keys()
    newest = max(truth).year
    assert plan == ([], [], None)
    assert history.swept == newest
    assert {file for file in truth if file.year == newest} <= history.sent.keys()


@given(published(), st.data())
def test_whatever_is_listed_updates_only_ends_with_every_update_and_nothing_else(truth, data):
    histories, plans = zip(*follow(data, truth, updates_only=True), strict=True)
    assert not any(plan.sweep for plan in plans)
    assert histories[-1].sent == {file: folder for file, folder in truth.items() if folder == "updatefiles"}

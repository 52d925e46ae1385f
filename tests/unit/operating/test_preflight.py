from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec_services.feed import preflight
from glassvec_services.feed.plan import History, NlmFile
from glassvec_services.sizing import BASELINE_FILES, needs


def baseline(year, files):
    return {NlmFile(year, number): "baseline" for number in range(1, files + 1)}


def test_a_baseline_under_way_needs_the_rest_of_the_disk_and_all_of_the_memory():
    whole = preflight.baseline_ahead(baseline(26, 100), History())
    rest = preflight.baseline_ahead(baseline(26, 100), History(sent=baseline(26, 75)))
    assert (rest.files, 4 * rest.needs.disk, rest.needs.memory) == (25, whole.needs.disk, whole.needs.memory)
    assert preflight.baseline_ahead(baseline(26, 100), History(sent=baseline(26, 100))) is None


def test_next_year_s_baseline_needs_room_only_for_its_records():
    again = preflight.baseline_ahead(baseline(27, 100), History(sent=baseline(26, 100), swept=26))
    assert 0 < 10 * again.needs.disk < needs(100, is_first=True).disk and "memory" not in str(again)


@pytest.mark.parametrize(
    ("kafka", "disk", "memory", "words"),
    [
        ("local:1", 1e13, 1e12, None),
        ("local:1", 5e10, 1e12, "there is 50 GB of free disk. "),
        ("local:1", 1e13, 4e9, "there is 4.0 GB of memory. "),
        ("elsewhere:1", 0, 0, None),
    ],
)
def test_the_local_stack_refuses_a_baseline_that_does_not_fit(monkeypatch, tmp_path, kafka, disk, memory, words):
    (tmp_path / "baseline").mkdir()
    for file in baseline(26, BASELINE_FILES):
        (tmp_path / "baseline" / f"{file}.xml.gz").touch()
    monkeypatch.setattr(preflight, "find", lambda _: SimpleNamespace(kafka="local:1"))
    monkeypatch.setattr(preflight, "Ledger", lambda _: SimpleNamespace(history=History, close=list))
    monkeypatch.setattr(preflight.shutil, "disk_usage", lambda _: SimpleNamespace(free=disk))
    monkeypatch.setattr(preflight, "_memory", lambda: memory)
    with pytest.raises(GlassvecError, match=words) if words else nullcontext():
        preflight.refuse_without_room(Deployment(kafka=kafka), tmp_path, str(tmp_path))

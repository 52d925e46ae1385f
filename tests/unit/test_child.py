import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
import pytest

from glassvec.errors import GlassvecError
from glassvec_services.local.child import LOG_BYTES, Child

PARENT = """
import signal, sys
from glassvec_services.local.child import Child
child = Child("shell", ["/bin/sh", "-c", "sleep 60 & echo started >&2; wait"])
signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
child.start()
print(child.pid, flush=True)
sys.stdin.read()
"""


def soon(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return bool(condition())


def running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def family() -> Iterator[tuple[psutil.Popen, psutil.Process]]:
    """A parent that leads a process group, as in a terminal, and its child, which has a child too."""
    pipe = subprocess.PIPE
    with psutil.Popen(
        [sys.executable, "-c", PARENT], stdin=pipe, stdout=pipe, stderr=pipe, text=True, process_group=0
    ) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert parent.stderr.readline() == "started\n"
        yield parent, child


@pytest.mark.parametrize("paused", [False, True])
def test_nothing_outlives_a_killed_parent(family, paused):
    parent, child = family
    descendants = parent.children(recursive=True)
    assert len(descendants) == 3  # the guard, the shell and its sleep
    if paused:
        child.suspend()
    parent.kill()
    assert soon(lambda: not any(map(running, descendants)))


def test_ctrl_c_reaches_only_the_parent(family):
    parent, child = family
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.stdout.readline() == "interrupted\n"
    time.sleep(0.2)
    assert running(child)


def test_outlives_the_thread_that_started_it():
    child = Child("sleep", ["sleep", "60"])
    thread = threading.Thread(target=child.start)
    thread.start()
    thread.join()
    time.sleep(0.2)
    assert child.alive()
    child.stop()
    assert child.returncode == -signal.SIGTERM


def test_starts_again_after_death_and_leaves_nothing():
    before = set(psutil.Process().children())
    child = Child("sleep", ["sleep", "60"])
    child.start()
    first = child.pid
    child.start()
    assert child.pid == first
    assert psutil.Process(first).name() == "sleep"

    os.kill(first, signal.SIGKILL)
    assert soon(lambda: child.returncode == -signal.SIGKILL)
    child.start()
    assert child.alive()
    assert child.pid != first

    child.stop()
    assert set(psutil.Process().children()) <= before


def test_stop_kills_what_ignores_the_request(tmp_path: Path):
    log = tmp_path / "log"
    child = Child("shell", ["/bin/sh", "-c", "trap '' TERM; echo ready; sleep 60"], log=log)
    child.start()
    assert soon(log.read_text)
    child.stop(timeout=0.1)
    assert child.returncode == -signal.SIGKILL


def test_output_goes_to_standard_error(capfd):
    assert Child("shell", ["/bin/sh", "-c", "echo $WORD; exit 3"], env={"WORD": "hello"}).run() == 3
    assert capfd.readouterr() == ("", "hello\n")


def test_a_long_log_is_set_aside(tmp_path: Path):
    log = tmp_path / "echo.log"
    log.write_bytes(bytes(LOG_BYTES + 1))
    Child("echo", ["echo", "new"], log=log).run()
    assert log.read_text() == "new\n"
    assert (tmp_path / "echo.log.1").stat().st_size == LOG_BYTES + 1


def test_a_missing_program_is_named(tmp_path: Path):
    with pytest.raises(GlassvecError, match="Could not start Ghost"):
        Child("Ghost", [tmp_path / "ghost"]).start()

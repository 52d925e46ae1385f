import threading
from itertools import count

import pytest

from glassvec.refresh.beside import beside


def endless(*_):
    return count()


def test_the_work_gives_its_result_or_its_error():
    with beside(lambda _, tasks: range(tasks), lambda run: sum(run(None, 4))) as total:
        assert total() == 6
    with beside(endless, lambda _: 1 / 0) as failing, pytest.raises(ZeroDivisionError):
        failing()


def test_an_error_stops_the_work_and_waits_for_it():
    stopped = threading.Event()

    def work(run):
        try:
            sum(run(None, 0))
        finally:
            stopped.set()

    with pytest.raises(KeyError), beside(endless, work):
        raise KeyError
    assert stopped.is_set()


def test_an_interrupt_does_not_wait():
    release, ended = threading.Event(), threading.Event()
    with pytest.raises(KeyboardInterrupt), beside(endless, lambda _: (release.wait(60), ended.set())):
        raise KeyboardInterrupt
    assert not ended.is_set()
    release.set()

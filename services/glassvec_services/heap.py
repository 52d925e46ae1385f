"""Giving freed memory back to the system.

glibc keeps what a thread has freed for that thread alone, and so a worker would hold the peaks of its refresh
tasks and of its model's loading at once.
"""

import ctypes
import threading

_EVERY_SECONDS = 3
"""Memory that is still wanted has to be faulted in again, so this is not done after each task."""


def trim_until(done: threading.Event) -> None:
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while trim and not done.wait(_EVERY_SECONDS):
        trim(ctypes.c_size_t(0))

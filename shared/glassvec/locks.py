"""Locks that the kernel releases when their last holder dies.

These are bare `flock` calls because the descriptor matters: servers inherit one, and another stays
locked across a rename.
"""

import fcntl
import time
from typing import IO


def acquire(file: IO[bytes], patience: float = 0) -> bool:
    """Lock an open file until it is closed. False if it is still taken after `patience` seconds."""
    deadline = time.monotonic() + patience
    while not _try(file, fcntl.LOCK_EX):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
    return True


def is_held(file: IO[bytes]) -> bool:
    """Whether someone has acquired the file. Those who only ask do not see each other."""
    return not _try(file, fcntl.LOCK_SH)


def _try(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

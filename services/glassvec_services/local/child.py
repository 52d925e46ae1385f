"""A program that cannot outlive the process that started it."""

import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from glassvec.errors import GlassvecError

LOG_BYTES = 5_000_000

# The guard leads the program's process group and reads a pipe that only we hold open. However we
# end, the kernel closes the pipe and the guard kills the group. Unlike a parent-death signal, this
# works on macOS and is not tied to a thread. It ignores the hang-up that the kernel sends to an
# orphaned group with a stopped member.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0", "glassvec-guard")


class Child:
    """A program in a process group of its own, which a Ctrl-C in the terminal does not reach.

    `env` replaces the environment, as in `subprocess`. Both output streams go to `log`, or to our
    standard error if there is none.
    """

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        log: Path | None = None,
        cwd: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.name = name
        self.argv = argv
        self.log = log
        self._env = env
        self._cwd = cwd
        self._pass_fds = pass_fds
        self._lock = threading.RLock()
        self._program: subprocess.Popen[bytes] | None = None
        self._guard: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        """The id of the program itself, as last started."""
        if self._program is None:
            raise RuntimeError(f"{self.name} was never started")
        return self._program.pid

    @property
    def returncode(self) -> int | None:
        """The exit status, or minus the fatal signal. None until the program has ended."""
        return self._program.poll() if self._program else None

    def alive(self) -> bool:
        return self._program is not None and self._program.poll() is None

    def start(self) -> None:
        """Start the program, unless it is running."""
        with self._lock:
            if self.alive():
                return
            self._end_group()
            # The guard comes first, so that the program is never without one.
            self._guard = subprocess.Popen(
                _GUARD,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            try:
                with self._output() as output:
                    self._program = subprocess.Popen(
                        self.argv,
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=output,
                        env=self._env,
                        cwd=self._cwd,
                        pass_fds=self._pass_fds,
                        process_group=self._guard.pid,
                    )
            except OSError as error:
                self._end_group()
                raise GlassvecError(f"Could not start {self.name}: {error}") from error

    def run(self) -> int:
        """Start the program, wait for its end and return its exit status."""
        self.start()
        assert self._program is not None
        try:
            return self._program.wait()
        finally:
            self.stop(timeout=0)

    def terminate(self) -> None:
        """Ask the program to stop, without waiting."""
        if self._program:
            self._program.terminate()

    def stop(self, timeout: float = 30) -> None:
        """Ask the program to stop, and kill it after `timeout` seconds. What it started ends too."""
        with self._lock:
            if self._program is None:
                return
            try:
                self._program.terminate()
                self._program.wait(timeout)
            except subprocess.TimeoutExpired:
                pass
            finally:
                self._program.kill()
                self._program.wait()
                self._end_group()

    def _end_group(self) -> None:
        if self._guard:
            self._guard.communicate(b"\n")
            self._guard = None

    def _output(self) -> AbstractContextManager[IO[bytes] | int]:
        if self.log is None:
            return nullcontext(2)
        self.log.parent.mkdir(parents=True, exist_ok=True)
        if self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            self.log.replace(f"{self.log}.1")
        return self.log.open("ab")

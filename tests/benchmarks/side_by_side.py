"""Time glassvec and the stock pipeline on the same files, as whole processes, taking turns."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GLASSVEC = "-m", "glassvec_services"
STOCK_PIPELINE = Path(__file__).with_name("stock_pipeline.py")


def measure(command, out):
    """Seconds, and the largest process's peak memory in MB."""
    # As in an ordinary installation, libraries are compiled to bytecode once, not at every start.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with out.open("wb") as stdout, tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *command], stdout=stdout, stderr=stderr, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            stderr.seek(0)
            raise SystemExit(f"{stderr.read().decode()}failed: {' '.join(map(str, command))}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def in_turns(commands, runs, out):
    """The median seconds and memory of each command."""
    turns = [[measure(command, out) for command in commands] for _ in range(runs)]
    return [tuple(map(statistics.median, zip(*results, strict=True))) for results in zip(*turns, strict=True)]


class SideBySide:
    """One set of files. Each result lists glassvec, and then the peers."""

    def __init__(self, files, peers, folder):
        self.files, self.peers, self.folder = files, peers, folder
        self.model, self._out = folder / "model", folder / "out"
        folder.mkdir()

    def commands(self, work):
        if work == "build":
            ours, more = ["build", "--basic", "--no-synonyms", "--out", self.model], []
        else:
            ours, more = ["embed", "--model", self.model], [self.folder / "vectors"]
        theirs = [[peer, work, self.folder / f"peer-{n}", *more] for n, peer in enumerate(self.peers)]
        return [[*command, *self.files] for command in ([*GLASSVEC, *ours], *theirs)]

    def warm_up(self):
        """Compiles kernels and bytecode, and leaves glassvec's model."""
        for work in ("build", "embed"):
            measure(self.commands(work)[0], self._out)
        for peer in self.peers:
            measure(["-c", "import pubmed_parser, runpy, sys; runpy.run_path(sys.argv[1])", peer], self._out)

    def time(self, work, runs):
        return in_turns(self.commands(work), runs, self._out)

"""Run glassvec and its peers side by side, and print the ratios. Use a quiet machine.

uv run --group benchmark python -m tests.benchmarks [ROW...] [--corpus PATH...] [--peer SCRIPT]
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from functools import cache, cached_property
from pathlib import Path

import orjson

from glassvec.records.files import find_files, read_records
from glassvec.records.samples import demo_files
from tests.benchmarks.side_by_side import GLASSVEC, STOCK_PIPELINE, SideBySide, in_turns, measure

ROWS = "start", "build", "embed", "vectors", "corpus", "refresh", "stream", "interfaces"
NEED_CORPUS = {"corpus", "refresh", "interfaces"}


def show(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


class Rows:
    """A method for each row. The work is done in other processes: a child's peak memory counts its parent's."""

    def __init__(self, options, folder):
        self.options, self.folder, self.out = options, folder, folder / "out"
        self.peers = [STOCK_PIPELINE, *options.peer]
        self._timed = cache(self._time)

    @cached_property
    def _sides(self):
        """Made when the first row needs them, and warm from then on."""
        named = {"files": self.options.files, "corpus": self.options.corpus}
        sides = {name: SideBySide(files, self.peers, self.folder / name) for name, files in named.items()}
        sides["files"].warm_up()
        return sides

    @cached_property
    def _full_model(self):
        model = self.folder / "full"
        measure([*GLASSVEC, "build", "--no-synonyms", "--out", model, *self.options.files], self.out)
        return model

    def _time(self, data, work):
        if work == "embed":
            self._timed(data, "build")  # The peers need their models.
        ours, *theirs = self._sides[data].time(work, self.options.runs if data == "files" else 1)
        title = f"`{'build --basic --no-synonyms' if work == 'build' else work}`, the {data}"
        for peer, (seconds, memory) in zip(self.peers, theirs, strict=True):
            ratios = f"{seconds / ours[0]:.1f}x, in {ours[1] / memory:.2f} of the memory"
            show(title, "{:.1f} s, {:,.0f} MB".format(*ours), f"{peer.name}: {seconds:.1f} s, {memory:,.0f} MB", ratios)
        return min(seconds for seconds, _ in theirs)

    def _figures(self, module, *arguments):
        measure(["-m", f"tests.benchmarks.{module}", *arguments], self.out)
        return orjson.loads(self.out.read_bytes())

    def start(self):
        term = self.options.term
        for title, arguments in {
            "`--help`": ["--help"],
            f"`related {term} --model DIR`": ["related", term, "--model", self._full_model],
        }.items():
            measure([*GLASSVEC, *arguments], self.out)
            show(title, f"{in_turns([[*GLASSVEC, *arguments]], 7, self.out)[0][0]:.2f} s", "", "")

    def build(self):
        self._timed("files", "build")

    def embed(self):
        self._timed("files", "embed")

    def corpus(self):
        self._timed("corpus", "build")

    def vectors(self):
        rates = self._figures("vector_rates", self._full_model, *self.options.files)
        ours = rates["glassvec"]
        for peer, rate in rates["peers"].items():
            show("Article vectors per CPU-second", f"{ours:,.0f}", f"{peer}: {rate:,.1f}", f"{ours / rate:.1f}x")

    def refresh(self):
        """The median of the corpus's last three hundredths."""
        rebuild, corpus = self._timed("corpus", "build"), self.options.corpus
        more = sum(1 for file in corpus for _ in read_records(file)) // 100
        measure(["-m", "tests.benchmarks.scale", *corpus, "--more", str(more), "--times", "3"], self.out)
        print(self.out.read_text(), file=sys.stderr)
        seconds = statistics.median(map(float, re.findall(r"more, and a refresh.*: (\S+) s", self.out.read_text())))
        title = "1% more articles on the corpus: `feed` and `refresh`"
        show(title, f"{seconds:.1f} s", f"a rebuild: {rebuild:.1f} s", f"{rebuild / seconds:.1f}x")

    def stream(self):
        """It and the next print tables of their own, so they come last."""
        peer = "--peer-seconds", str(self._timed("files", "embed"))
        print(flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.stream", *peer, *self.options.files], check=True)

    def interfaces(self):
        arguments = []
        for size, files in {"small": self.options.files[-1:], "large": self.options.corpus}.items():
            measure([*GLASSVEC, "build", "--out", self.folder / size, *files], self.out)
            arguments += f"--{size}", self.folder / size, *files
        print(flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.interfaces", *arguments], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; by default all that can run")
    parser.add_argument("--files", nargs="+", type=Path, help="NLM files; by default the demo's two")
    parser.add_argument("--corpus", nargs="+", type=Path, default=[], help="larger files, for the rows that need them")
    parser.add_argument("--peer", action="append", type=Path, default=[], help="a script like stock_pipeline.py")
    parser.add_argument("--runs", type=int, default=2, help="of build and embed; the corpus gets one")
    parser.add_argument("--term", default="insulin", help="for `related`")
    options = parser.parse_args()
    possible = [row for row in ROWS if options.corpus or row not in NEED_CORPUS]
    if others := set(options.rows) - set(possible):
        parser.error(f"{min(others)}: {'it needs --corpus' if min(others) in ROWS else 'no such row'}")
    options.files, options.corpus = find_files(options.files or demo_files()), find_files(options.corpus)

    print("| Work | glassvec | Peer | Ratio |\n| --- | --- | --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        rows = Rows(options, Path(folder))
        for row in possible:
            if row in options.rows or not options.rows:
                getattr(rows, row)()


if __name__ == "__main__":
    main()

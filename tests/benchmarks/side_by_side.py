"""Time glassvec and the stock pipeline on the same files, as whole processes, taking turns.

uv run --group benchmark python -m tests.benchmarks.side_by_side [FILE...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from glassvec.records.samples import demo_files


def measure(command, out):
    """Seconds, and the largest process's peak memory in MB."""
    with out.open("wb") as stdout:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *command], stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default the demo's two NLM files")
    parser.add_argument("--peer", type=Path, default=Path(__file__).with_name("stock_pipeline.py"))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    files, glassvec = options.files or demo_files(), ["-m", "glassvec_services"]

    print("| Work | glassvec | Peer | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        ours, theirs, out, more = (Path(temporary, name) for name in ("ours", "theirs", "out", "more"))
        work = {
            "build --basic --no-synonyms": (
                [*glassvec, "build", "--basic", "--no-synonyms", "--out", ours, *files],
                [options.peer, "build", theirs, *files],
            ),
            "embed": ([*glassvec, "embed", "--model", ours, *files], [options.peer, "embed", theirs, more, *files]),
        }
        for name, commands in work.items():
            measure(commands[0], out)  # The first run compiles the kernels and reads the files into the cache.
            runs = [[measure(command, out) for command in commands] for _ in range(options.runs)]
            sides = [
                [statistics.median(values) for values in zip(*side, strict=True)] for side in zip(*runs, strict=True)
            ]
            cells = " | ".join(f"{seconds:.1f} s, {memory:,.0f} MB" for seconds, memory in sides)
            print(f"| `{name}` | {cells} | {sides[1][0] / sides[0][0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()

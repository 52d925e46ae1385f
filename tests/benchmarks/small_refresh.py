"""The seconds that `feed` and `refresh` take for the last 1% of some files, with all defaults and two workers.

python -m tests.benchmarks.small_refresh FILE...
"""

import sys
import tempfile
import time
from contextlib import closing
from itertools import chain
from pathlib import Path

from glassvec.records.codec import encode
from glassvec.records.files import read_records
from glassvec_services.local.stack import LocalStack
from tests.support.cluster import Cluster


def main(*files):
    lines = [encode(record) + b"\n" for record in chain.from_iterable(map(read_records, files))]
    cut = len(lines) * 100 // 101
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder, "home")) as stack,
        closing(Cluster(stack.addresses, Path(folder), partitions=8)) as cluster,
    ):
        for service in ("refresher", "worker", "worker"):
            cluster.start(service, module="glassvec_services")
        cluster.wait_for_workers(2)
        file = Path(folder, "records.jsonl")
        for some in (lines[:cut], lines[cut:]):
            file.write_bytes(b"".join(some))
            started = time.perf_counter()
            cluster.run("feed", file)
            cluster.run("refresh")
        print(time.perf_counter() - started)
        while cluster.children:  # Their logs are shown only after a failure.
            cluster.children.pop().stop()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Time the service on a local stack of its own, with two workers.

uv run python -m tests.benchmarks.stream [FILE...]
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import psutil

from glassvec.broker.reading import Reader
from glassvec.records.files import read_records
from glassvec.records.record import Record
from glassvec.records.samples import demo_files
from glassvec_services.feed.files import Feed
from glassvec_services.local.stack import LocalStack
from tests.support.cluster import Cluster

UNUSED_PMIDS = 2_000_000_000


@contextmanager
def timed(work, processes):
    def used():
        return {name: sum(sum(psutil.Process(c.pid).cpu_times()[:2]) for c in some) for name, some in processes.items()}

    before, started = used(), time.perf_counter()
    yield
    seconds = time.perf_counter() - started
    cpu = ", ".join(f"{name} {now - before[name]:.1f}" for name, now in used().items())
    print(f"| {work} | {seconds:.1f} s | {cpu} |", flush=True)


def latencies(cluster, records):
    """From sending one record to a subscriber holding its vector."""
    with closing(Feed(cluster.deployment)) as feed, closing(Reader(cluster.deployment, "vectors")) as reader:
        arrivals = reader.read(reader.ends())
        for record in records:
            started = time.perf_counter()
            feed.send([record])
            next(some for some in arrivals if some)
            yield time.perf_counter() - started
            time.sleep(0.05)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default the demo's two NLM files")
    files = parser.parse_args().files or demo_files()
    records = [record for record in chain.from_iterable(map(read_records, files)) if not record.deleted]
    long = [record for record in records if len(record.abstract) > 500]
    more = [replace(r, pmid=UNUSED_PMIDS + n, nlm_file=None) for n, r in enumerate(long[: len(records) // 100 + 200])]

    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder, "home")) as stack,
        closing(Cluster(stack.addresses, Path(folder), partitions=8)) as cluster,
    ):
        workers = [cluster.start("worker", module="glassvec_services") for _ in range(2)]
        refresher = cluster.start("refresher", module="glassvec_services")
        processes = {"workers": workers, "refresher": [refresher], "Kafka": [stack.kafka], "Redis": [stack.redis]}
        cluster.wait_for_workers(2)

        print("| Work | Time | CPU-seconds, without the feed's |\n| --- | --- | --- |")
        with timed("`feed` into an empty service, until applied", processes):
            cluster.run("feed", *files)
            cluster.catch_up()
        with timed("The first `refresh`, with all vectors sent", processes):
            cluster.run("refresh")
        with timed("`feed` the same files again, until applied", processes):
            cluster.run("feed", *files)
            cluster.catch_up()
        with timed("1% more articles, and `refresh`", processes):
            cluster.feed(more[200:])
            cluster.run("refresh")
        seconds = sorted(latencies(cluster, more[:200]))
        median, p99 = 1000 * statistics.median(seconds), 1000 * seconds[-2]
        print(f"| One record to its vector, 200 times | median {median:.0f} ms, p99 {p99:.0f} ms | |", flush=True)

        # Once deleted, and under names that are not NLM's, the same files hold new articles.
        cluster.feed(Record(record.pmid, deleted=True) for record in records)
        cluster.catch_up()
        renamed = [Path(folder, file.name.replace("pubmed", "again")) for file in files]
        for link, file in zip(renamed, files, strict=True):
            link.symlink_to(file.resolve())
        with timed("`feed` new articles with a model in place, until their vectors are sent", processes):
            cluster.run("feed", *renamed)
            cluster.catch_up()
        cluster.children.clear()
        for child in (*workers, refresher):
            child.stop()


if __name__ == "__main__":
    main()

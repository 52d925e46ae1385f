"""Time the service on a local stack of its own, with two workers, beside the stock pipeline's `embed`.

uv run --group benchmark python -m tests.benchmarks.stream [FILE...]
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import orjson
import psutil

from glassvec.broker.reading import Reader, last_values
from glassvec.messages import VECTOR_TOPICS
from glassvec.records.files import read_records
from glassvec.records.record import Record
from glassvec.records.samples import demo_files
from glassvec_services.feed.files import Feed
from glassvec_services.local.stack import LocalStack
from tests.benchmarks.side_by_side import measure
from tests.support.cluster import Cluster

UNUSED_PMIDS = 2_000_000_000
PROBES = 200


class Bench:
    def __init__(self, stack, cluster, files):
        self.stack, self.cluster, self.files = stack, cluster, files
        self.records = [record for record in chain.from_iterable(map(read_records, files)) if not record.deleted]
        long = [record for record in self.records if len(record.abstract) > 500]
        self.unseen = (replace(long[n % len(long)], pmid=UNUSED_PMIDS + n, nlm_file=None) for n in count())
        self.refresher, self.workers = cluster.start("refresher", module="glassvec_services"), []
        self._years = count(30)

    def start_workers(self, *kinds):
        for worker in self.workers:
            worker.stop()
        arguments = "--vectors", ",".join(kinds)
        self.workers = [self.cluster.start("worker", *arguments, module="glassvec_services") for _ in range(2)]
        self.cluster.wait_for_workers(2)

    @contextmanager
    def timed(self, work, against=None):
        """Yields a list, which then holds the seconds."""
        before, started, result = self._cpu(), time.perf_counter(), []
        yield result
        result.append(seconds := time.perf_counter() - started)
        cpu = ", ".join(f"{name} {now - before[name]:.1f}" for name, now in self._cpu().items())
        print(f"| {work} | {seconds:.1f} s | {f'{against / seconds:.2f}' if against else ''} | {cpu} |", flush=True)

    def _cpu(self):
        named = {"workers": self.workers, "refresher": [self.refresher]}
        named |= {"Kafka": [self.stack.kafka], "Redis": [self.stack.redis]}
        used = {name: sum(sum(psutil.Process(c.pid).cpu_times()[:2]) for c in some) for name, some in named.items()}
        return {"command": sum(os.times()[2:4]), **used, "subscriber": time.process_time()}

    def feed_revised(self):
        """The files under the names of a later year, so that every record is a revision."""
        year = next(self._years)
        links = [self.cluster.folder / f"pubmed{year}n{n:04}{''.join(f.suffixes)}" for n, f in enumerate(self.files, 1)]
        for link, file in zip(links, self.files, strict=True):
            link.symlink_to(file.resolve())
        self.cluster.run("feed", *links)
        self.cluster.catch_up()

    def to_subscribers(self, kinds, peer):
        """Once deleted, the files' articles are new again, and there is a model for them."""
        topics = [VECTOR_TOPICS[kind] for kind in kinds]
        held = [{int(key) for key in last_values(self.cluster.deployment, topic)} for topic in topics]
        self.cluster.feed(Record(record.pmid, deleted=True) for record in self.records)
        self.cluster.catch_up()
        readers = [Reader(self.cluster.deployment, topic) for topic in topics]
        arrivals = [reader.read(reader.ends()) for reader in readers]
        awaited = [{record.pmid for record in self.records} & some for some in held]
        with self.timed(f"Files to {' and '.join(kinds)} vectors at a subscriber", peer) as seconds:  # noqa: SIM117
            with ThreadPoolExecutor() as pool:
                subscribers = pool.map(_receive, arrivals, awaited)
                self.feed_revised()
                list(subscribers)
        for reader in readers:
            reader.close()
        return seconds[0]

    def latencies(self, work, goes_on):
        """From sending one record to a subscriber holding its vector."""
        deployment, seconds = self.cluster.deployment, []
        with closing(Feed(deployment)) as feed, closing(Reader(deployment, "vectors")) as reader:
            arrivals = reader.read(reader.ends())
            for _ in range(2):  # The clients connect.
                _receive(arrivals, self._send_one(feed))
            while goes_on(len(seconds)):
                started = time.perf_counter()
                _receive(arrivals, self._send_one(feed))
                seconds.append(1000 * (time.perf_counter() - started))
                time.sleep(0.05)
        median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100, method="inclusive")[-1]
        print(f"| {work}, {len(seconds)} times | median {median:.0f} ms, p99 {p99:.0f} ms | | |", flush=True)

    def _send_one(self, feed):
        feed.send([record := next(self.unseen)])
        return {record.pmid}

    def vector_ends(self):
        ends = {}
        for topic in VECTOR_TOPICS.values():
            with closing(Reader(self.cluster.deployment, topic)) as reader:
                ends[topic] = reader.ends()
        return ends

    def sent_since(self, ends):
        return {int(message.key) for topic, starts in ends.items() for message in self.cluster.received(topic, starts)}

    def with_several_texts(self):
        """A file may hold two versions of an article. Fed as a later year's, each of them is a change."""
        last = {record.pmid: (record.title, record.abstract) for record in self.records}
        return {record.pmid for record in self.records if (record.title, record.abstract) != last[record.pmid]}


def _receive(arrivals, awaited):
    """As a subscriber would: every message is parsed."""
    while awaited:
        awaited.difference_update([orjson.loads(message.value)["pmid"] for message in next(arrivals) if message.value])


def peer_seconds(files, folder):
    peer, out = Path(__file__).with_name("stock_pipeline.py"), folder / "out"
    measure([peer, "build", folder / "peer-model", *files], out)
    return measure([peer, "embed", folder / "peer-model", folder / "peer-vectors", *files], out)[0]


def run(bench, peer):
    cluster = bench.cluster
    bench.start_workers("implicit")
    with bench.timed("`feed` into an empty service, until applied"):
        bench.feed_revised()
    with bench.timed("The first `refresh`, with all implicit vectors sent"):
        cluster.run("refresh")
    bench.to_subscribers(["implicit"], peer)

    bench.start_workers("implicit", "search")
    cluster.run("refresh")
    when_new = bench.to_subscribers(["implicit", "search"], peer)
    before = bench.vector_ends()
    with bench.timed("The same records as revisions that change no text, until applied", when_new):
        bench.feed_revised()
    print(f"| Articles whose vectors they sent: {sorted(sent := bench.sent_since(before))} | | | |", flush=True)
    assert sent <= bench.with_several_texts(), "a revision that changed nothing sent a vector"

    cluster.run("refresh")
    bench.latencies("One record to its vector", lambda done: done < PROBES)
    with bench.timed("1% more articles, and `refresh`"):
        cluster.feed(next(bench.unseen) for _ in range(len(bench.records) // 100))
        cluster.run("refresh")

    def refreshes():
        for _ in range(3):
            cluster.run("refresh")

    with ThreadPoolExecutor() as pool:
        refreshing = pool.submit(refreshes)
        bench.latencies("One record to its vector during refreshes", lambda done: done < 2 or not refreshing.done())
        refreshing.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="NLM files; by default the demo's two")
    parser.add_argument("--peer-seconds", type=float, help="the time of the peer's embed, in place of measuring it")
    options = parser.parse_args()
    files = options.files or demo_files()
    with tempfile.TemporaryDirectory() as folder:
        peer = options.peer_seconds or peer_seconds(files, Path(folder))
        print(f"The peer's `embed` takes {peer:.1f} s. Ratios are against that, and for revisions against new records.")
        print("\n| Work | Time | Ratio | CPU-seconds |\n| --- | --- | --- | --- |", flush=True)
        with (
            LocalStack(Path(folder, "home")) as stack,
            closing(Cluster(stack.addresses, Path(folder), partitions=8)) as cluster,
        ):
            run(Bench(stack, cluster, files), peer)
            while cluster.children:  # Their logs are shown only after a failure.
                cluster.children.pop().stop()


if __name__ == "__main__":
    main()

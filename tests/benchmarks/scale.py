"""Run a corpus of any size through a local stack, then 1% more, and report time, memory, Redis and disk.

    python -m tests.benchmarks.scale FILE... --more N [--times N] [--workers N] [--vectors KINDS]

`tests.benchmarks.generate` makes a large corpus. Peak memory is read from /proc, so this needs Linux.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from glassvec.records.codec import encode
from glassvec.records.files import find_files, read_records
from glassvec.store.control import Control
from glassvec.store.state import model_state, partition_states
from glassvec_services.local.stack import LocalStack
from tests.support.cluster import Cluster, eventually

DAY = 86_400


class Run:
    def __init__(self, stack, cluster, workers, vectors):
        self.cluster, self.redis = cluster, cluster.store.redis
        self.processes = {
            "workers": [cluster.start("worker", *vectors, module="glassvec_services") for _ in range(workers)],
            "refresher": [cluster.start("refresher", module="glassvec_services")],
            "Kafka": [stack.kafka],
            "Redis": [stack.redis],
        }
        cluster.wait_for_workers(workers)
        self.redis.config_set("slowlog-log-slower-than", 5000)
        self.redis.config_set("slowlog-max-len", 100_000)

    def cpu(self):
        used = {
            name: sum(sum(psutil.Process(child.pid).cpu_times()[:4]) for child in some)
            for name, some in self.processes.items()
        }
        return Counter(used | {"feed": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])})

    def steps(self):
        """The CPU-seconds of each step's tasks."""
        seconds = Counter()
        for facts in chain(*map(self.cluster.services, ("worker", "refresher"))):
            for family in text_string_to_metric_families(httpx.get(facts["metrics"]).text):
                for sample in family.samples:
                    if sample.name.endswith("refresh_task_cpu_seconds_total"):
                        seconds[sample.labels["step"]] += sample.value
        return seconds

    @contextmanager
    def timed(self, work):
        cpu, steps, started = self.cpu(), self.steps(), time.perf_counter()
        self.redis.slowlog_reset()
        yield
        seconds = time.perf_counter() - started
        print(f"{work}: {seconds:.1f} s\n  CPU-seconds: {listed(self.cpu() - cpu)}")
        if steps := self.steps() - steps:
            print(f"  CPU-seconds of tasks: {listed(steps)}")
        peaks = {name: max(peak_megabytes(child.pid) for child in some) for name, some in self.processes.items()}
        memory = self.redis.info("memory")
        print(f"  peak MB of one process so far: {listed(peaks)}")
        print(f"  Redis holds {memory['used_memory'] / 1e6:,.0f} MB, at most {memory['used_memory_peak'] / 1e6:,.0f}")
        slowest = sorted(
            (entry["duration"] / 1000, entry["command"].split()[0]) for entry in self.redis.slowlog_get(-1)
        )
        print(f"  slowest Redis commands, ms: {slowest[:-4:-1] or 'none over 5'}", flush=True)

    def command(self, *arguments):
        subprocess.run([sys.executable, "-m", "glassvec_services", *arguments], env=self.cluster.env, check=True)


def listed(values):
    return ", ".join(f"{name} {value:,.1f}" for name, value in values.items())


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def hold_back(files, count, times, folder):
    """The files less their last records, and those as `times` files of `count` each."""
    files, rest = list(files), deque()
    while len(rest) < count * times:
        rest.extendleft(reversed(list(read_records(files.pop()))))
    lines, later = [encode(record) + b"\n" for record in rest], [folder / f"more-{n}.jsonl" for n in range(times)]
    for file in reversed(later):
        file.write_bytes(b"".join(lines[-count:]))
        del lines[-count:]
    (folder / "rest.jsonl").write_bytes(b"".join(lines))
    return files + [folder / "rest.jsonl"] * bool(lines), later


def redis_megabytes(redis):
    """By kind of key, and for the model by kind of value."""
    sizes = Counter()
    for key in redis.scan_iter(count=10_000):
        if (kind := key.decode().split(":")[1]) == "model":
            for field in redis.hkeys(key):
                sizes[re.sub(r"[/#]\d+", "", field.decode())] += redis.hstrlen(key, field) / 1e6
        else:
            sizes[kind] += redis.memory_usage(key, samples=0) / 1e6
    return dict(sizes.most_common(9))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--more", type=int, required=True, help="how many of the last records come in a later feed")
    parser.add_argument("--times", type=int, default=1, help="how many such feeds there are")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--vectors", help="by default the workers' own")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder, "home")) as stack,
        closing(Cluster(stack.addresses, Path(folder), partitions=8)) as cluster,
    ):
        files, later = hold_back(find_files(options.files), options.more, options.times, Path(folder))
        run = Run(stack, cluster, options.workers, ["--vectors", options.vectors] if options.vectors else [])
        control = Control(cluster.store)
        control.hold(True)
        with run.timed("Feed, until applied"):
            run.command("feed", *files)
            cluster.catch_up()
        with run.timed("The first refresh, until published"):
            control.hold(False)
            control.request_refresh()
            first = eventually(lambda: model_state(cluster.store).published, DAY)
        print({name: first.summary[name] for name in ("articles", "terms", "kinds", "pairs", "synonyms")})
        with run.timed("Its vectors, until sent"):
            eventually(lambda: all(state.has_sent(first.number) for state in partition_states(cluster.store)), DAY)
        sizes = Counter()
        for log in Path(folder, "home", "kafka").glob("test-*/*.log"):
            sizes[log.parent.name.partition(".")[2].rpartition("-")[0]] += log.stat().st_size / 1e6
        print(f"Kafka's MB: {listed(sizes)}")
        for file in later:
            with run.timed(f"{options.more:,} more, and a refresh with its vectors"):
                started = cluster.store.now()
                run.command("feed", file)
                run.command("refresh")
            print(f"  published after {model_state(cluster.store).published.time - started:.1f} s")
        print(f"Redis's MB: {listed(redis_megabytes(run.redis))}")
        while cluster.children:  # Their logs are shown only after a failure.
            cluster.children.pop().stop()


if __name__ == "__main__":
    main()

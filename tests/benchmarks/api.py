"""Time the HTTP API, at rest and while it moves to a new model. No term or PMID is asked twice by one kind of request.

uv run python -m tests.benchmarks.api FILE... [--model DIR]

With a model folder it serves a copy and then rebuilds it. Without, it runs a service of its own and refreshes it.
"""

import argparse
import gc
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, count, cycle
from pathlib import Path
from typing import get_args

import httpx
import numpy as np
import psutil

from glassvec.model import folder
from glassvec.query.names import Metric
from glassvec.records.files import find_files, read_records
from glassvec.store.models import from_published
from glassvec_services.api.listener import listen, url_of
from glassvec_services.local.child import Child
from glassvec_services.local.stack import LocalStack
from glassvec_services.supervisor import NICENESS
from tests.benchmarks.stream import UNUSED_PMIDS
from tests.support.cluster import Cluster, eventually

PATIENCE_SECONDS = 3600
AFTER_SECONDS = 10
CLIENTS = 16


def requests(model, records):
    """By name, an endless series of requests. Terms are drawn as articles use them, so common ones come early."""
    rng, used = np.random.default_rng(0), np.flatnonzero(model.frequencies)

    def terms():
        order = np.argsort(rng.exponential(size=len(used)) / model.frequencies[used])
        return cycle(model.names[used[order]].tolist())

    def get(route, spell=str, **more):
        return (("GET", f"/v1/{route}", {"params": {"q": spell(term), **more}}) for term in terms())

    def compare(side):
        return (("POST", "/v1/compare", {"json": {"a": side(next(some)), "b": side(next(some))}}) for _ in count())

    some = cycle(random.Random(0).sample(records, len(records)))
    return {
        "Look up a term": get("term"),
        "An unknown term, with suggestions": get("term", "{}qx".format),
        "Complete two letters": get("complete", lambda term: term[:2]),
        **{f"300 nearest, `{metric}`": get("related", metric=metric) for metric in get_args(Metric)},
        "300 nearest by every metric at once": get("related"),
        "Synonyms with evidence": get("synonyms"),
        "An article's vector": (("GET", f"/v1/articles/{record.pmid}/vector", {}) for record in some),
        "Compare two PMIDs": compare(lambda record: record.pmid),
        "Compare two texts": compare(lambda record: f"{record.title}\n{record.abstract}"),
    }


def measure(client, series, every, goes_on):
    """Requests go out at a fixed pace, answered or not, and are timed from when they were due."""

    def send(request, due):
        response = client.send(request)
        assert response.status_code in (200, 404, 410, 422), response.text
        return time.perf_counter() - due

    sent, due = defaultdict(list), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        while goes_on(min(map(len, sent.values()), default=0)):
            for name, made in series.items():
                method, route, options = next(made)
                request = client.build_request(method, route, **options)
                time.sleep(max(due - time.perf_counter(), 0))
                sent[name].append(pool.submit(send, request, due))
                due += every
    return {name: [answer.result() for answer in answers] for name, answers in sent.items()}


def cpu_per_request(client, made, process, requests):
    before = sum(process.cpu_times()[:2])
    for _ in range(requests):
        method, route, options = next(made)
        client.request(method, route, **options)
    return (sum(process.cpu_times()[:2]) - before) / requests


def start_api(cleanup, *arguments, env=None):
    listener = cleanup.enter_context(listen("127.0.0.1", 0))
    command = [sys.executable, "-m", "glassvec_services", "api", "--api-socket", listener.fileno(), *arguments]
    child = Child("api", list(map(str, command)), env=env, pass_fds=[listener.fileno()])
    child.start()
    cleanup.callback(child.stop)
    client = httpx.Client(base_url=url_of(listener), timeout=PATIENCE_SECONDS, trust_env=False)
    return cleanup.enter_context(client), psutil.Process(child.pid)


def serve_folder(cleanup, scratch, source, files):
    served, rebuilt = (shutil.copytree(source, scratch / name) for name in ("served", "rebuilt"))
    (rebuilt / folder.MANIFEST).touch()

    def change():
        served.rename(scratch / "old")
        rebuilt.rename(served)

    return folder.load(source).model, change, *start_api(cleanup, "--model", served, "--articles", *files)


def serve_deployment(cleanup, scratch, files, records):
    stack = cleanup.enter_context(LocalStack(scratch / "home"))
    cluster = cleanup.enter_context(closing(Cluster(stack.addresses, scratch, partitions=8)))
    for role in ("worker", "worker", "refresher"):
        child = cluster.start(role, module="glassvec_services")
        cleanup.callback(child.stop)
        psutil.Process(child.pid).nice(NICENESS)  # As under `up`. It has no second thread yet.
    cluster.children.clear()
    cluster.wait_for_workers(2)
    cluster.run("feed", *files)
    cluster.refresh()

    def change():
        cluster.feed(replace(r, pmid=UNUSED_PMIDS + n, nlm_file=None) for n, r in enumerate(records[::100]))
        cluster.refresh()

    return from_published(cluster.store, lambda stored: stored.model), change, *start_api(cleanup, env=cluster.env)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--requests", type=int, default=300, help="of each kind, at rest")
    parser.add_argument("--rate", type=float, default=25, help="requests a second")
    options = parser.parse_args()
    files, every = find_files(options.files), 1 / options.rate
    records = [record for record in chain.from_iterable(map(read_records, files)) if record.abstract]

    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        model, change, client, process = (
            serve_folder(cleanup, scratch, options.model, files)
            if options.model
            else serve_deployment(cleanup, scratch, files, records)
        )

        def published():
            return client.get("/v1/status").json()["published"]

        def change_and_wait():
            change()
            while published() == first:
                time.sleep(0.5)
            time.sleep(AFTER_SECONDS)

        first, series = eventually(published, PATIENCE_SECONDS), requests(model, records)
        gc.freeze()  # Or this process's own pauses, over all the records, would count against the API.
        at_rest = measure(client, series, every, lambda done: done < options.requests)
        cpu = {name: cpu_per_request(client, made, process, options.requests) for name, made in series.items()}
        changing = cleanup.enter_context(ThreadPoolExecutor()).submit(change_and_wait)
        moving = measure(client, series, every, lambda done: not (done and changing.done()))
        changing.result()

        print(f"Milliseconds at {options.rate:g} requests a second. Of each kind: {options.requests} at rest, and")
        print(f"{min(map(len, moving.values()))} from the change's start until {AFTER_SECONDS} s after the switch.\n")
        print("| Request | CPU | Median | p99 | Median, changing | p99, changing |\n" + "| --- " * 6 + "|")
        for name in series:
            figures = cpu[name], *np.percentile(at_rest[name], [50, 99]), *np.percentile(moving[name], [50, 99])
            print(f"| {name} | " + " | ".join(f"{1000 * seconds:.1f}" for seconds in figures) + " |")
        print(f"\nThe API's resident memory: {process.memory_info().rss / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main()

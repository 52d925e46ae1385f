"""Time every command, route and Python call that no other row does, on a small and a large input.

uv run python -m tests.benchmarks.interfaces --small MODEL FILE... --large MODEL FILE... [--only PART...]

A command is a whole process. A route or a call is timed once when it is first used, and then on questions that it has
not had. The service is fed up to 10,000 abstracts, and its rows count the CPU of every service and server too.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import get_args

import psutil

from glassvec import Article, Model
from glassvec.query.names import Metric
from glassvec.records.codec import encode
from glassvec.records.files import find_files, read_records
from glassvec.store.models import from_published
from glassvec_services.local.stack import LocalStack
from tests.benchmarks.api import PATIENCE_SECONDS, start_api
from tests.benchmarks.stream import UNUSED_PMIDS
from tests.support.cluster import Cluster, eventually

PARTS = "commands", "routes", "calls", "service"
REPEATS, PAIRS, SIMILAR, FED = 30, 1000, 2000, 10_000


class Input:
    """One model and its files, with a method for each part."""

    def __init__(self, model, files, scratch):
        self.folder, self.files, self.scratch = scratch / "model", files, scratch
        self.folder.symlink_to(model.resolve())  # Labels are written beside it.
        self.seconds = {}
        """By row: CPU and wall."""
        rng, loaded = random.Random(0), Model.load(model)
        self.records = [record for record in chain.from_iterable(map(read_records, files)) if record.abstract]
        self.some = rng.sample(self.records[:FED], REPEATS + 2)
        self.terms = rng.choices([term.term for term in loaded.complete("", 10**6)], k=2 * PAIRS)
        self.pairs = rng.sample(loaded.synonyms(), REPEATS + 1)
        self.size = f"{loaded.summary['terms']:,} terms and {len(self.records):,} abstracts"

    @contextmanager
    def _timed(self, row, processes=(), times=1):
        """The CPU of these processes, or of this one, and of the commands that have ended."""

        def now():
            running = sum(sum(process.cpu_times()[:2]) for process in processes) if processes else time.process_time()
            return running + sum(os.times()[2:4]), time.perf_counter()

        before = now()
        yield
        self.seconds[row] = [(after - start) / times for start, after in zip(before, now(), strict=True)]

    def _run(self, row, *arguments, env=None, processes=()):
        command = [sys.executable, "-m", "glassvec_services", *map(str, arguments)]
        with self._timed(row, processes):
            done = subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 0, done.stderr

    def _repeat(self, row, ask, processes=()):
        with self._timed(f"{row}, first", processes):
            ask(0)
        with self._timed(row, processes, REPEATS):
            for n in range(1, REPEATS + 1):
                ask(n)

    def _file(self, name, lines):
        (file := self.scratch / name).write_bytes(b"".join(line + b"\n" for line in lines))
        return file

    def _text(self, n):
        return f"{self.some[n].title}\n{self.some[n].abstract}"

    def commands(self):
        def run(row, *arguments):
            self._run(row, *arguments, "--model", self.folder)

        pairs = zip(["term1", *self.terms[:PAIRS]], ["term2", *self.terms[PAIRS:]], strict=True)
        table = self._file("pairs.tsv", ("\t".join(pair).encode() for pair in pairs))
        few = self._file("few.jsonl", map(encode, islice(self.records, SIMILAR)))
        self._run("`read`", "read", *self.files)
        for kind in ("implicit", "search"):
            run(f"`embed --kind {kind}`", "embed", *self.files, "--kind", kind)
        for metric in get_args(Metric):
            run(f"`related --metric {metric}`", "related", self.terms[0], "--metric", metric)
        for metric in ("network", "cosine", "direct"):
            run(f"`score --metric {metric}`, {PAIRS:,} pairs", "score", table, "--metric", metric)
        run(f"`score --percentiles`, {PAIRS:,} pairs", "score", table, "--percentiles")
        run("`compare`, two texts", "compare", self._text(0), self._text(1))
        run("`compare`, two PMIDs", "compare", self.some[0].pmid, self.some[1].pmid, "--articles", *self.files)
        self._run(f"`similar`, {SIMILAR:,} articles", "similar", few)
        run("`similar --model`", "similar", few)
        run("`synonyms --format solr`", "synonyms", "--format", "solr")
        run("`synonyms --top 100`", "synonyms", "--top", 100)
        run("`evidence`", "evidence", self.pairs[0].term1)
        run("`block`", "block", *self.pairs[0][:2])
        run("`labels`", "labels")
        export = "export", self.scratch / "export"
        run("`export`, terms and synonyms", *export, "--without", "term-scores")
        run("`export`, the same as TSV", *export, "--without", "term-scores", "--format", "tsv")
        run("`export`, `search` vectors", *export, "--only", "search-vectors", "--articles", *self.files)

    def routes(self):
        terms, pairs, pmids = self.terms, self.pairs, [record.pmid for record in self.some]
        asked = {
            "GET /v1/term": lambda n: {"q": terms[n]},
            "GET /v1/complete": lambda n: {"q": terms[n][:2]},
            "GET /v1/related": lambda n: {"q": terms[n]},
            "GET /v1/score": lambda n: {"a": terms[PAIRS + n], "b": terms[n]},
            "GET /v1/synonyms": lambda n: {"q": pairs[n].term1},
            "GET /v1/articles/PMID": lambda n: None,
            "GET /v1/articles/PMID/vector": lambda n: None,
            "POST /v1/embed": lambda n: {"text": self._text(n)},
            "POST /v1/compare": lambda n: {"a": pmids[n], "b": pmids[n + 1]},
            "POST /v1/highlight": lambda n: {"text": pmids[n]},
            "GET /v1/examples": lambda n: None,
            "GET /v1/judging/queue": lambda n: {"judge": f"judge {n}"},
            "GET /v1/judging/pair": lambda n: {"a": pairs[n].term1, "b": pairs[n].term2},
            "POST /v1/labels": lambda n: {"term1": pairs[n][0], "term2": pairs[n][1], "judge": "a", "answer": "yes"},
            **{f"GET {path}": lambda n: None for path in ("/v1/labels", "/v1/labels.csv", "/v1/status")},
            **{f"GET {path}": lambda n: None for path in ("/metrics", "/healthz", "/readyz", "/openapi.json", "/")},
        }
        with ExitStack() as cleanup:
            with self._timed("`api`, until it answers"):
                client, process = start_api(cleanup, "--model", self.folder, "--articles", *self.files)
                eventually(lambda: client.get("/readyz").is_success, PATIENCE_SECONDS)
            self.seconds["`api`, until it answers"][0] = sum(process.cpu_times()[:2])
            for route, made in asked.items():

                def ask(n, route=route, made=made):
                    method, path = route.replace("PMID", str(pmids[n])).split()
                    given = {"params" if method == "GET" else "json": made(n)}
                    client.request(method, path, **given).raise_for_status()

                self._repeat(f"`{route}`", ask, [process])

    def calls(self):
        with self._timed("`Model.load`"):
            model = Model.load(self.folder)
        terms = self.terms
        self._repeat("`term`", lambda n: model.term(terms[n]))
        self._repeat("`complete`", lambda n: model.complete(terms[n][:2]))
        for metric in get_args(Metric):
            self._repeat(f"`score`, {metric}", lambda n, m=metric: model.score(terms[n], terms[PAIRS + n], m))
            self._repeat(f"`related`, {metric}", lambda n, m=metric: model.related(terms[n], m))
        self._repeat("`percentile`", lambda n: model.percentile(terms[n], 0.1))
        self._repeat("`synonyms`", lambda n: model.synonyms(self.pairs[n].term1))
        for kind in ("implicit", "search"):
            self._repeat(f"`embed`, {kind}", lambda n, kind=kind: model.embed(self._text(n), kind))
        self._repeat("`compare`", lambda n: model.compare(self._text(n), self._text(n + 1)))
        with self._timed(f"`embed_all`, {SIMILAR:,} articles"):
            list(model.embed_all(Article(record.title, record.abstract) for record in self.records[:SIMILAR]))

    def service(self):
        with (
            LocalStack(self.scratch / "home") as stack,
            closing(Cluster(stack.addresses, self.scratch, partitions=8)) as cluster,
        ):
            roles = "refresher", "worker", "worker"
            children = [stack.kafka, stack.redis, *(cluster.start(role, module="glassvec_services") for role in roles)]
            processes = [psutil.Process(child.pid) for child in children]
            cluster.wait_for_workers(2)
            cluster.feed(self.records[:FED])
            cluster.refresh()

            def run(row, *arguments):
                self._run(f"{row}, the service", *arguments, env=cluster.env, processes=processes)

            labels = (f"{pair.term1},{pair.term2},yes".encode() for pair in self.pairs[1:])
            one = replace(self.some[0], pmid=UNUSED_PMIDS, nlm_file=None)
            run("`refresh` with nothing new", "refresh")
            run("`status`", "status")
            run("`related`", "related", from_published(cluster.store, Model).complete("", 1)[0].term)
            run("`compare`, two PMIDs", "compare", self.some[0].pmid, self.some[1].pmid)
            run("`tail vectors`, all", "tail", "vectors", "--from-start", "--until-end")
            run("`export`, `search` vectors", "export", self.scratch / "sent", "--only", "search-vectors")
            run("`verify`", "verify")
            run("`reembed PMID`", "reembed", self.some[0].pmid)
            run("`reembed`, all", "reembed", "--rate", 1e6)
            run("`feed`, one record", "feed", self._file("one.jsonl", [encode(one)]))
            run("`block`", "block", *self.pairs[0][:2])
            run("`label`", "label", self._file("labels.csv", [b"term1,term2,answer", *labels]))
            run("`restore`", "restore")
            while cluster.children:  # Their logs are shown only after a failure.
                cluster.children.pop().stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for size in ("small", "large"):
        parser.add_argument(f"--{size}", nargs="+", type=Path, metavar=("MODEL", "FILE"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    given = {size: paths for size in ("small", "large") if (paths := getattr(options, size))}
    if not given or min(map(len, given.values())) < 2:
        parser.error("Give --small, --large or both, each a model folder with synonyms and then files.")
    os.environ["PYTHONDONTWRITEBYTECODE"] = ""  # As in an ordinary installation.

    cells = defaultdict(list)
    for size, (model, *files) in given.items():
        with tempfile.TemporaryDirectory() as scratch:
            timed = Input(model, find_files(files), Path(scratch))
            for part in options.only:
                getattr(timed, part)()
        print(f"The {size} input has {timed.size}.")
        for row, seconds in timed.seconds.items():
            cells[row] += [f"{1000 * value:,.{0 if value >= 0.01 else 1}f}" for value in seconds]
    print("\n| Milliseconds | " + " | ".join(f"{size.title()}: CPU | wall" for size in given) + " |")
    print("| --- " * (1 + 2 * len(given)) + "|")
    for row, figures in cells.items():
        print(f"| {row} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()

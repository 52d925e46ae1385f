"""An export of the running service, and the subscriber that goes on from it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import count

import pyarrow.parquet as pq

from glassvec import Model, Pair, Subscriber, Vector
from glassvec.broker.labels import Labels
from glassvec.export.job import Export
from glassvec.judging.labels import Label
from glassvec.progress import silent
from glassvec.records.record import Record
from tests.support.corpora import make_records
from tests.support.topics import applied, drained


def test_an_export_and_its_stamp_give_the_state_of_a_subscriber_that_read_everything(cluster, tmp_path):
    records, unused = make_records(300, seed=5), count(0, 4)

    def change():
        first = next(unused)
        revised = [replace(record, abstract=records[-1 - first].abstract) for record in records[first : first + 4]]
        deleted = [Record(record.pmid, deleted=True) for record in (revised[3], records[100 + first])]
        cluster.feed([*revised, *deleted, *make_records(2, seed=first, first_pmid=1000 + first)])
        cluster.catch_up()

    def progress(description, total):
        """Records change during each step, and a refresh replaces the model after the first."""
        change()
        if description == "vocabulary":
            cluster.run("block", *Model.load(next(tmp_path.glob(".out-*/new/model"))).synonyms()[0][:2])
            cluster.refresh()
        return silent(description, total)

    cluster.start("worker")
    cluster.start("refresher")
    cluster.feed(records)
    published = cluster.refresh()
    change()
    out = tmp_path / "out"
    with ThreadPoolExecutor() as pool:
        under_way = pool.submit(change)
        Export(source=cluster.deployment, top=1, progress=progress).write(out)
        under_way.result()
    tables = {"vocabulary", "term-vectors", "term-scores", "implicit-vectors", "search-vectors", "synonyms"}
    assert {file.stem for file in out.glob("*.parquet")} == tables
    assert Model.load(out / "model").summary == published.summary

    pairs = [Pair(**row) for row in pq.read_table(out / "synonyms.parquet").to_pylist()]
    for kind in ("implicit", "search"):
        vectors = [Vector(**row) for row in pq.read_table(out / f"{kind}-vectors.parquet").to_pylist()]
        exported = applied(vectors + pairs)
        assert len(exported) == len(vectors) + len(pairs), "a key was exported twice"
        since = drained(Subscriber(vectors=kind, start=out, deployment=cluster.deployment))
        everything = drained(Subscriber(vectors=kind, deployment=cluster.deployment))
        assert applied(since, exported) == applied(everything) != exported
        assert len(since) <= len(everything) - len(exported)

    copying = Export(source=cluster.deployment, only=["model"])
    copying.write(out)
    blocked, *rest = Model.load(out / "model").synonyms()
    with closing(Labels(cluster.deployment)) as labels:
        labels.add([Label(*blocked[:2], "no")])
    copying.write(out)
    assert Model.load(out / "model").synonyms() == rest

"""The first promise on two complete NLM files, through Kafka and two workers."""

from glassvec.records.files import read_records
from glassvec.records.samples import demo_files


def test_real_files_give_the_batch_model(cluster):
    for role in ("worker", "worker", "refresher"):
        cluster.start(role)
    cluster.wait_for_workers(2)
    for file in demo_files():
        cluster.run("feed", file)
        cluster.run("refresh")
        cluster.fed.append(read_records(file))
    cluster.check()
    _, latest = cluster.messages("models")[-1]
    assert latest["articles"] == 50_783
    assert "covid-19" in latest["commonest_entered"]
    assert latest["synonyms_added"] > 1000

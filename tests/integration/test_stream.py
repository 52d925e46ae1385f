"""What a subscriber sees. The tests share one service, and each uses PMIDs of its own."""

import random
from contextlib import closing
from dataclasses import replace
from importlib.resources import files
from itertools import count

import httpx
import jsonschema
import orjson
import pytest
from kafka import KafkaProducer
from prometheus_client.parser import text_string_to_metric_families

from glassvec.deployment import TOPICS
from glassvec.messages import VECTOR_TOPICS
from glassvec.records.codec import encode
from glassvec.records.record import Record
from tests.support.cluster import Cluster, eventually, json_lines
from tests.support.corpora import make_records
from tests.support.nlm import write_nlm_xml

FIRST = make_records(600, seed=1)
VECTORS = list(VECTOR_TOPICS.values())
_unused = count(10_000, 1000)


@pytest.fixture(scope="module")
def service(servers, tmp_path_factory):
    with closing(Cluster(servers, tmp_path_factory.mktemp("stream"))) as cluster:
        cluster.run("refresh", "--hold")
        cluster.trained = cluster.pvtopic(seed=0)
        for _ in range(2):
            cluster.start("worker", "--pvtopic", cluster.trained)
        cluster.start("refresher")
        cluster.wait_for_workers(2)
        cluster.feed(FIRST)
        cluster.catch_up()
        cluster.before_first_model = [cluster.messages(topic) for topic in VECTORS]
        cluster.run("refresh", "--resume")
        cluster.after_first_model = [cluster.messages(topic) for topic in VECTORS]
        yield cluster


def new_articles(n):
    first = next(_unused)
    return make_records(n, seed=first, first_pmid=first)


def reasons(service, record):
    return sorted((reject["kind"], reject["reason"]) for reject in history(service, "rejects", record))


def history(service, topic, record):
    service.catch_up()
    return [value for key, value in service.messages(topic) if key == str(record.pmid)]


def test_articles_from_before_the_first_model_are_each_sent_once(service):
    assert service.before_first_model == [[], [], []]
    for sent in service.after_first_model:
        assert sorted(int(key) for key, _ in sent) == [record.pmid for record in FIRST]
    service.check()


def test_an_article_is_followed_through_its_life_with_no_refresh(service):
    article, other = new_articles(2)
    revised = replace(article, abstract=other.abstract)
    for state in (
        article,
        article,
        revised,
        replace(revised, retracted=True),
        Record(article.pmid, deleted=True),
    ):
        service.feed([state])
        service.catch_up()
    for topic in VECTORS:
        first, second, retracted, deleted = history(service, topic, article)
        assert first["weights"] != second["weights"]
        assert retracted == second | {"retracted": True}
        assert deleted is None


def test_an_article_that_loses_its_abstract_loses_only_its_implicit_vector(service):
    (article,) = new_articles(1)
    service.feed([article])
    service.catch_up()
    service.feed([replace(article, abstract="")])
    assert [value is None for value in history(service, "vectors", article)] == [False, True]
    assert [value is None for value in history(service, "vectors.search", article)] == [False, False]
    assert reasons(service, article) == [("implicit", "no_abstract")]


def test_text_that_the_model_cannot_read_is_rejected_once_and_sent_when_it_can(service):
    first = next(_unused)
    words = [f"zyx{a}{b}ol" for a in "bcdfg" for b in "aeiouy"]
    articles = [Record(first + n, "Zyx", " ".join(words)) for n in range(12)]
    service.feed(articles[:1])
    service.refresh()
    assert reasons(service, articles[0]) == [(kind, "no_known_terms") for kind in sorted(VECTOR_TOPICS)]
    service.feed(articles[1:])
    service.refresh()
    assert set(history(service, "vectors", articles[0])[-1]["terms"]) == {"zyx", *words}
    assert set(history(service, "vectors.search", articles[0])[-1]["terms"]) <= {"zyx", *words}
    assert len(history(service, "rejects", articles[0])) == 3


def test_a_late_old_file_undoes_nothing(service):
    article, other = new_articles(2)
    service.feed([replace(article, nlm_file="pubmed26n1400")])
    service.feed([replace(article, abstract=other.abstract, nlm_file="pubmed26n1399")])
    assert len(history(service, "vectors", article)) == 1
    assert reasons(service, article) == [(None, "superseded")]


def test_malformed_messages_are_rejected_and_the_stream_goes_on(service):
    (article,) = new_articles(1)
    bad = [b"\xff\xfe", b"[1]", b'{"pmid": -4, "title": ""}', b'{"pmid": 3}', b'{"title": "no id"}', None]
    with closing(KafkaProducer(**service.deployment.kafka_options())) as producer:
        topic = service.deployment.topics()["records"]
        sent = [producer.send(topic, value, b"key", partition=0) for value in [*bad, encode(article)]]
        offsets = [delivery.get(30).offset for delivery in sent]
    service.fed.append([article])
    assert len(history(service, "vectors", article)) == 1
    malformed = [reject for _, reject in service.messages("rejects") if reject["reason"] == "malformed"]
    assert [reject["source"] for reject in malformed] == [{"partition": 0, "offset": n} for n in offsets[:-1]]


def test_a_header_whose_name_is_not_utf8_holds_nothing_up(service):
    class Latin1(str):
        def encode(self, _):
            return super().encode("latin-1")

    articles, topic = new_articles(3), service.deployment.topics()["records"]
    with closing(KafkaProducer(**service.deployment.kafka_options(), linger_ms=1000)) as producer:
        for article, name in zip(articles, ("before", Latin1("größe"), "after"), strict=True):
            producer.send(topic, encode(article), b"%d" % article.pmid, [(name, b"1")], partition=0)
    service.fed.append(articles)
    assert [len(history(service, "vectors", article)) for article in articles] == [1, 1, 1]
    assert len(service.services("worker")) == 2 and all(child.alive() for child in service.children)


def test_records_of_an_aborted_transaction_never_count(service):
    aborted, committed = new_articles(2)
    topic = service.deployment.topics()["records"]
    with closing(KafkaProducer(**service.deployment.kafka_options(), transactional_id=topic)) as producer:
        producer.init_transactions()
        for article, end in ((aborted, producer.abort_transaction), (committed, producer.commit_transaction)):
            producer.begin_transaction()
            producer.send(topic, encode(article), b"%d" % article.pmid).get(30)
            end()
    service.fed.append([committed])
    assert [len(history(service, "vectors", article)) for article in (aborted, committed)] == [0, 1]


def test_a_truncated_file_is_named_and_can_be_fed_again_once_mended(service, tmp_path):
    articles, file = new_articles(50), tmp_path / "week.xml"
    write_nlm_xml(file, articles)
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    failed = service.run("feed", file, check=False)
    assert failed.returncode == 1
    assert "week.xml" in failed.stderr and "line" in failed.stderr and failed.stderr.count("\n") == 1
    file.write_bytes(whole)
    service.run("feed", file)
    service.fed.append(articles)
    service.refresh()
    service.check()


def test_a_generated_history_gives_the_batch_model(service):
    rng, articles = random.Random(5), new_articles(900)
    for _ in range(4):
        chosen = rng.choices(articles, k=700)
        states = (
            rng.choice(
                [
                    article,
                    article,
                    replace(rng.choice(articles), pmid=article.pmid),
                    Record(article.pmid, deleted=True),
                ]
            )
            for article in chosen
        )
        service.feed(states)
        service.refresh()
        service.check()


def test_synonyms_are_sent_only_when_they_change(service):
    service.refresh()
    held, sent = {}, service.messages("synonyms")
    for key, value in sent:
        assert held.get(key) != (value and value["probability"])
        held[key] = value and value["probability"]
    assert any(held.values())
    model = service.refresh().number
    assert service.refresh().number == model, "nothing changed, so there is no new model"
    assert service.messages("synonyms") == sent


def test_a_block_withdraws_a_pair_at_once_and_labels_count_at_the_next_refresh(service, tmp_path):
    model = service.refresh().number
    key, pair = next((key, pair) for key, pair in dict(service.messages("synonyms")).items() if pair)
    terms = pair["term1"], pair["term2"]
    (found,) = json_lines(service.run("evidence", *terms).stdout)
    assert found["probability"] >= pair["probability"]

    service.run("block", terms[1].upper(), terms[0])
    assert service.messages("synonyms")[-1] == (key, None)
    assert len(service.messages("models")) == model
    assert "\t".join(terms) not in service.run("synonyms").stdout

    (tmp_path / "labels.csv").write_text(
        f"term1,term2,label,judge\nKidney failure,renal failure,yes,one\n{','.join(terms)},yes,one\n"
    )
    service.run("label", tmp_path / "labels.csv")
    service.refresh()
    held = dict(service.messages("synonyms"))
    assert held[key] is None and held["kidney failure|renal failure"]["probability"] == 1
    service.check()

    service.run("block", *terms, "--undo")
    service.refresh()
    assert dict(service.messages("synonyms"))[key]["probability"] == 1, "its judge's yes counts now"
    assert "kidney failure,renal failure,yes,one" in service.run("labels").stdout.splitlines()


def test_reembed_sends_the_chosen_or_all_with_the_current_model(service):
    model = service.refresh().number
    before = [len(service.received(topic)) for topic in VECTORS]
    assert "999999999" in service.run("reembed", 3, 4, 999_999_999, check=False).stderr
    assert [len(service.received(topic)) - 2 for topic in VECTORS] == before
    service.run("reembed")
    for topic in ("vectors", "vectors.search"):
        assert {value["model"] for value in dict(service.messages(topic)).values() if value} == {model}
    service.check()


@pytest.mark.parametrize("topic", [topic for topic in TOPICS if topic not in ("ledger", "subscribers")])
def test_messages_follow_their_schemas(service, topic):
    service.feed([Record(next(_unused), "A title alone")])
    service.catch_up()
    schema = orjson.loads(files("glassvec").joinpath("schemas", f"{topic}.json").read_bytes())
    messages = service.messages(topic) if topic != "records" else None
    if topic in ("records", "vectors.search"):
        lines = json_lines(service.run("tail", topic, "--from-start", "--until-end").stdout)
        printed = [(line["key"], line["value"]) for line in lines]
        assert messages is None or sorted(printed, key=lambda m: m[0]) == sorted(messages, key=lambda m: m[0])
        messages = printed
    values = [value for key, value in messages if value and (topic != "records" or key != "key")]
    assert values
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for value in values[:30] + values[-30:]:
        validator.validate(value)


def test_commands_use_the_running_model(service, tmp_path):
    published = service.refresh()
    status = orjson.loads(service.run("status", "--json").stdout)
    assert (status["lag"], status["articles"]) == (0, published.summary["articles"])
    assert sorted(facts["role"] for facts in status["services"]) == ["refresher", "worker", "worker"]
    assert service.run("synonyms").stdout.count("\n") == 1 + published.summary["synonyms"]

    (article,) = new_articles(1)
    service.feed([article])
    (tmp_path / "one.jsonl").write_bytes(encode(article))
    for kind, topic in reversed(VECTOR_TOPICS.items()):
        options = "--kind", kind, "--pvtopic", service.trained
        (vector,) = json_lines(service.run("embed", tmp_path / "one.jsonl", *options).stdout)
        assert [vector] == history(service, topic, article)
    assert len(json_lines(service.run("related", vector["terms"][0], "--top", 3, "--json").stdout)) == 3


def test_every_service_has_metrics(service):
    def total(role, name):
        pages = (httpx.get(facts["metrics"], trust_env=False).text for facts in service.services(role))
        families = (family for page in pages for family in text_string_to_metric_families(page))
        return sum(sample.value for family in families for sample in family.samples if sample.name == name)

    published = service.refresh()
    assert total("worker", "glassvec_vectors_total") == sum(bool(m.value) for t in VECTORS for m in service.received(t))
    names = "feed_to_vector_seconds_count", "word_tokens_total", "unknown_word_tokens_total"
    before = [total("worker", f"glassvec_{name}") for name in names]
    service.feed([Record(next(_unused), "The 12 patients of a study, and qqq"), Record(next(_unused), "Qqq")])
    eventually(
        lambda: [total("worker", f"glassvec_{name}") - n for name, n in zip(names, before, strict=True)] == [1, 4, 2]
    )
    assert total("refresher", "glassvec_refreshes_total") == published.number

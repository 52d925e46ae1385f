"""The routes give what the library finds, and say why when they cannot."""

import gc
import shutil
import weakref
from dataclasses import asdict, replace
from functools import partial
from typing import get_args

import orjson
import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import given, settings
from redis import RedisError
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from glassvec import Article, Model
from glassvec.embedding import embed
from glassvec.judging.labels import Label, LabelSet
from glassvec.model import folder, rows
from glassvec.model.odds import Odds
from glassvec.query.articles import NoArticles
from glassvec.query.names import Metric
from glassvec.synonyms.dossier import look_up
from glassvec_services.api.access import Access
from glassvec_services.api.app import create_app
from glassvec_services.api.models import FolderModels, Models, Served


def answer(response):
    assert response.status_code == 200, response.text
    return response.json()


def fault(response):
    assert response.json()["error"].keys() == {"code", "message", "suggestions"}
    return response.status_code, response.json()["error"]["code"]


def client_with(site, **changes):
    app = create_app(replace(site.context, **changes), Access())
    return TestClient(app, base_url="http://localhost", raise_server_exceptions=False)


@pytest.mark.parametrize("basic", [False, True])
def test_a_warm_model_answers_as_a_cold_one(site, client, basic):
    cold = Model.load(site.path)
    for typed in [term.term for term in cold.complete("", 300, basic=basic)[::50]] + ["Tumors/graft"]:
        found = answer(client.get("/v1/related", params={"q": typed, "basic": basic}))
        assert found["terms"] == [term._asdict() for term in cold.term(typed, basic=basic)]
        assert list(found["related"]) == list(get_args(Metric))
        for metric, neighbours in found["related"].items():
            assert neighbours == [near._asdict() for near in cold.related(typed, metric, 300, basic=basic)]


def test_a_warm_model_reads_nothing_more_and_has_every_row(site, monkeypatch):
    monkeypatch.setattr(rows, "_ENTRIES", 500)
    stored = folder.load(site.path)
    cold, warm = Odds(stored, "full"), Odds(stored, "full")
    warm.index()
    assert all((cold.row(term) == warm.row(term)).all() for term in range(len(stored.model.vocabulary)))
    (served := Served(Model(stored), 0)).warm()
    stored.read = None
    client = client_with(site, models=(models := Models()))
    models.served = served
    for route in ("related?q=graft", "related?q=graft&basic=1", "score?a=graft&b=tumor", "synonyms?q=tumor"):
        answer(client.get(f"/v1/{route}"))
    answer(client.post("/v1/compare", json={"a": 1001, "b": 1002}))


def test_terms(client):
    assert [term["term"] for term in answer(client.get("/v1/term?q=TUMORS"))["terms"]] == ["tumor"]
    assert [term["term"] for term in answer(client.get("/v1/complete?q=Hypox"))["terms"]] in (
        ["hypoxia", "hypoxic"],
        ["hypoxic", "hypoxia"],
    )
    for route in ("term?q=hypoxia+913", "related?q=hypoxia+913", "score?a=tumor&b=hypoxia+913"):
        assert answer(client.get(f"/v1/{route}"))["left_out"] == ["913"]
    related = answer(client.get("/v1/related?q=hypoxia&metric=direct&top=1"))["related"]
    ((nearest,),) = related.values()
    scores = answer(client.get("/v1/score", params={"a": "hypoxia", "b": nearest.pop("term")}))["scores"]
    assert scores["direct"] == nearest
    for route in ("term", "related", "synonyms"):
        unknown = client.get(f"/v1/{route}?q=hypoxiia")
        assert fault(unknown) == (404, "unknown_term")
        assert unknown.json()["error"]["suggestions"][0] == "hypoxia"


def test_synonyms_come_with_their_evidence_and_go_when_refused(site, client, monkeypatch):
    pairs = site.model.synonyms()
    assert len({pair.kind for pair in pairs}) > 1
    for pair in pairs[:: len(pairs) // 10 + 1]:
        whole = look_up(site.model.stored.dossier, pair.term2)
        assert orjson.dumps(look_up(site.context.models.served.dossiers.of(pair.term2), pair.term2)) == orjson.dumps(
            whole
        )
        found = answer(client.get("/v1/synonyms", params={"q": pair.term2.upper()}))
        (entry,) = [entry for entry in found["synonyms"] if entry.items() >= pair._asdict().items()]
        assert entry["evidence"]["articles"] == look_up(site.model.stored.dossier, *pair[:2])[0]["articles"]
        monkeypatch.setattr(site.context.models, "labels", partial(LabelSet, [Label(*pair[:2], "no")]))
        found["synonyms"].remove(entry)
        assert answer(client.get("/v1/synonyms", params={"q": pair.term2}))["synonyms"] == found["synonyms"]
        monkeypatch.undo()


@pytest.mark.parametrize("kind", ["implicit", "search"])
def test_an_article_has_the_vector_or_the_reason_that_subscribers_get(site, client, kind):
    reasons = set()
    for name in site.corpus.segments:
        segment, live = site.corpus.articles(name)
        wanted = live & ((segment.pmids % 50 == 1) | (segment.pmids > 2000))
        for index, sent in embed(site.model.stored.model, segment, wanted, kind):
            response = client.get(f"/v1/articles/{segment.pmids[index]}/vector?kind={kind}")
            if isinstance(sent, bytes):
                assert response.content == sent
            else:
                assert fault(response) == (422, sent)
                reasons.add(sent)
    assert reasons == {"no_known_terms", *["no_abstract", "too_short"] * (kind == "implicit")}


def test_a_pmid_says_why_it_has_no_article(site, client):
    assert answer(client.get("/v1/articles/2002")).items() >= {"year": 1999, "ineligible": "too_short"}.items()
    assert fault(client.get("/v1/articles/1000")) == (410, "deleted_pmid")
    assert fault(client.get("/v1/articles/999/vector")) == (404, "unknown_pmid")
    assert fault(client.post("/v1/compare", json={"a": 1001, "b": "PMID: 1000"})) == (410, "deleted_pmid")
    without = client_with(site, articles=NoArticles()).get("/v1/articles/1001")
    assert fault(without) == (404, "no_articles") and "--articles" in without.text


def test_texts(site, client):
    one, other = [record for record in site.records if record.pmid > 1000 and record.abstract][:2]
    vector = answer(client.post("/v1/embed", json={"text": {"abstract": one.abstract}, "kind": "implicit"}))
    assert vector == asdict(site.model.embed(Article("", one.abstract), "implicit"))
    expected = asdict(site.model.compare(Article(one.title, one.abstract), Article(other.title, other.abstract)))
    for a in (one.pmid, f" pmid:{one.pmid}", f"{one.title}\n{one.abstract}"):
        found = answer(client.post("/v1/compare", json={"a": a, "b": other.pmid}))
        assert found.items() >= expected.items()
        assert (found["a"]["title"], found["b"]["pmid"]) == (one.title, other.pmid)


def test_a_text_with_no_known_word_gets_no_vector_but_direct_metrics_on_request(client):
    for text in ("qqq of the zzz", ""):
        assert fault(client.post("/v1/embed", json={"text": text})) == (422, "no_known_terms")
    sides = {"a": "tumor qqq", "b": 2003}
    refused = client.post("/v1/compare", json=sides)
    assert fault(refused) == (422, "no_known_terms") and "PMID 2003" in refused.text
    found = answer(client.post("/v1/compare", json=sides | {"partial": True}))
    assert (found["search"], found["implicit_shared"], found["title_words"]) == (None, None, ["qqq"])


def test_every_error_has_the_one_shape(site, client):
    json = {"content-type": "application/json"}
    assert fault(client.get("/v1/nothing")) == (404, "not_found")
    assert fault(client.get("/v1/embed")) == (405, "method_not_allowed")
    assert fault(client.get("/v1/related?q=tumor&top=301")) == (422, "invalid_request")
    assert fault(client.get("/v1/articles/1001/vector?kind=pvtopic")) == (422, "invalid_request")
    for body in (b"{", b'{"text": "tumor \\ud800"}', b'{"\\ud800": 1}', b"\xff", b"[" * 100_000):
        assert fault(client.post("/v1/embed", content=body, headers=json))[0] in (400, 422)

    class Failing(NoArticles):
        def record(self, pmid):
            raise RedisError("at redis.internal") if pmid == 1 else KeyError("a secret")

    failing = client_with(site, articles=Failing())
    away, broken = failing.get("/v1/articles/1"), failing.get("/v1/articles/2")
    assert (fault(away), fault(broken)) == ((503, "unavailable"), (500, "internal_error"))
    assert "redis.internal" not in away.text and "secret" not in broken.text


def test_without_a_model(site):
    client = client_with(site, models=(models := Models()))
    assert client.get("/readyz").status_code == 503
    models.is_loading = False
    assert fault(client.get("/v1/term?q=tumor")) == (503, "no_model")
    assert answer(client.get("/v1/status"))["model"] is None
    assert client.get("/readyz").text == client.get("/healthz").text == "ok\n"


def test_it_moves_to_a_rebuilt_folder_and_outlasts_a_damaged_one(site, tmp_path):
    models = FolderModels(path := shutil.copytree(site.path, tmp_path / "model"))
    client = client_with(site, models=models)
    models.look()
    before = answer(client.get("/v1/related?q=tumor"))
    (path / "ids.npy").unlink()
    (path / folder.MANIFEST).touch()
    models.look()
    shutil.rmtree(path)
    models.look()
    assert answer(client.get("/v1/related?q=tumor")) == before
    stored = folder.load(site.path)
    stored.summary["model"] = 2
    folder.save(path, stored)
    old = weakref.ref(models.served.model)
    gc.disable()  # In the service it seldom runs.
    try:
        assert fault(client.get("/v1/related?q=nothing")) == (404, "unknown_term")  # Its traceback holds the model.
        models.look()
        assert old() is None
    finally:
        gc.enable()
    assert answer(client.get("/v1/related?q=tumor")) == before | {"model": 2}
    assert answer(client.get("/v1/status"))["articles"] == len(site.corpus)


def test_requests_are_timed_by_route(client):
    client.get("/v1/articles/1001")
    client.request("MADEUP", "/v1/made-up")
    text = client.get("/metrics").text
    assert 'glassvec_api_request_seconds_count{method="GET",route="/v1/articles/{pmid}",status="2xx"}' in text
    assert "MADEUP" not in text and "made-up" not in text


@pytest.fixture(scope="module")
def schema(site, client, tmp_path_factory):
    """With a folder of its own, for the labels that it writes."""
    app = create_app(
        replace(site.context, folder=tmp_path_factory.mktemp("fuzzed")), Access(names=frozenset(["testserver"]))
    )
    return schemathesis.openapi.from_asgi("/openapi.json", app)


def test_schemathesis_finds_no_fault(schema):
    wanted = [not_a_server_error, checks.status_code_conformance, checks.response_schema_conformance]
    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(max_examples=8)
        @given(operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(GenerationMode.NEGATIVE))
        def ask(case):
            case.call_and_validate(checks=wanted)

        ask()

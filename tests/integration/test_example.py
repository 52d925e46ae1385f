"""examples/related_articles.py, on real Kafka and Qdrant's local mode."""

import runpy
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

from fastapi.testclient import TestClient
from qdrant_client import QdrantClient

from glassvec import VectorDeleted
from tests.support.cluster import ROOT, eventually
from tests.support.topics import Topics, vector

RelatedArticles = runpy.run_path(ROOT / "examples/related_articles.py")["RelatedArticles"]


@contextmanager
def serving(topics, folder):
    with closing(QdrantClient(path=folder)) as qdrant, ThreadPoolExecutor() as pool:
        service = RelatedArticles(qdrant, topics.group, topics.deployment)
        web = TestClient(service.app())
        assert web.get("/related/1").status_code == 503
        following = pool.submit(service.follow)
        try:
            eventually(lambda: service.ready.is_set() or following.done())
            yield web
        finally:
            service.subscriber.stop()
            following.result()


def test_related_articles_follow_changes_restarts_and_a_lost_store(servers, tmp_path):
    close = replace(vector(1), pmid=2, weights=[0.6, 0.8])
    with closing(Topics(servers)) as topics:
        topics.send(vector(1), close, vector(3), replace(vector(1), pmid=4, retracted=True), VectorDeleted(9))
        with serving(topics, tmp_path / "first") as web:
            assert web.get("/related/1").json() == [
                {"pmid": 2, "score": round(close.dot(vector(1)), 4), "year": 2020},
                {"pmid": 3, "score": 0.36, "year": 2020},
            ]
            topics.send(VectorDeleted(2))
            eventually(lambda: web.get("/related/2").status_code == 404)
        topics.send(VectorDeleted(3), vector(5))
        for folder in ("first", "empty"):
            with serving(topics, tmp_path / folder) as web:
                assert [found["pmid"] for found in web.get("/related/1").json()] == [5]

"""A related-articles service: a subscriber keeps a Qdrant collection current, and HTTP answers from it.

pip install qdrant-client
glassvec up articles/                              # or set GLASSVEC_KAFKA
python examples/related_articles.py ./related      # or a Qdrant server's URL
curl localhost:8001/related/33000001
"""

import argparse
import hashlib
import pathlib
import threading
from contextlib import closing

import uvicorn
from fastapi import FastAPI, HTTPException, Path, Query
from qdrant_client import QdrantClient, models

import glassvec

COLLECTION, VECTOR = "articles", "search"


class RelatedArticles:
    def __init__(self, qdrant: QdrantClient, group: str, deployment: glassvec.Deployment | None = None) -> None:
        self._qdrant = qdrant
        self._lock = threading.Lock()  # Qdrant's local mode is for one thread at a time.
        self.ready = threading.Event()
        if not qdrant.collection_exists(COLLECTION):
            glassvec.Subscriber(group, deployment=deployment).forget()  # An empty store needs everything.
            qdrant.create_collection(COLLECTION, {}, sparse_vectors_config={VECTOR: models.SparseVectorParams()})
        any_point, _ = qdrant.scroll(COLLECTION, limit=1)
        space = any_point[0].payload["space"] if any_point else None
        self.subscriber = glassvec.Subscriber(group, synonyms=False, space=space, deployment=deployment)

    def follow(self) -> None:
        """A batch is committed only once both writes have returned."""
        for batch in self.subscriber.batches(500):
            points = [
                models.PointStruct(
                    id=vector.pmid,
                    vector={VECTOR: models.SparseVector(**vector.to_qdrant())},
                    payload={"year": vector.year, "retracted": vector.retracted, "space": vector.space},
                )
                for vector in batch.vectors
            ]
            with self._lock:
                if points:
                    self._qdrant.upsert(COLLECTION, points)
                if batch.deleted:
                    self._qdrant.delete(COLLECTION, batch.deleted)
            if batch.caught_up:
                self.ready.set()

    def related(self, pmid: int = Path(ge=1, lt=2**63), top: int = Query(10, ge=1, le=100)) -> list[dict]:
        """The nearest articles that are not retracted. Search vectors have unit length, so scores are cosines."""
        if not self.ready.is_set():
            raise HTTPException(503, "The articles are still being loaded.")
        retracted = models.FieldCondition(key="retracted", match=models.MatchValue(value=True))
        with self._lock:
            if not self._qdrant.retrieve(COLLECTION, [pmid]):
                raise HTTPException(404, f"There is no vector for {pmid}.")
            nearest = self._qdrant.query_points(
                COLLECTION, pmid, using=VECTOR, query_filter=models.Filter(must_not=[retracted]), limit=top
            )
        return [{"pmid": p.id, "score": round(p.score, 4), "year": p.payload["year"]} for p in nearest.points]

    def app(self) -> FastAPI:
        app = FastAPI(title="Related articles")
        app.get("/related/{pmid}")(self.related)
        return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("qdrant", help="a folder for Qdrant's local mode, or a server's URL")
    parser.add_argument("--group", help="the subscriber's name; by default one made from the folder or URL")
    parser.add_argument("--port", type=int, default=8001)
    options = parser.parse_args()
    is_server = "://" in options.qdrant
    place = options.qdrant if is_server else pathlib.Path(options.qdrant).resolve().as_uri()
    # A group stands for one store. Two stores under one name would each miss what the other had read.
    group = options.group or f"related-articles-{hashlib.sha256(place.encode()).hexdigest()[:12]}"
    with closing(QdrantClient(url=place) if is_server else QdrantClient(path=options.qdrant)) as qdrant:
        service = RelatedArticles(qdrant, group)
        server = uvicorn.Server(uvicorn.Config(service.app(), host="127.0.0.1", port=options.port))

        def serve() -> None:
            try:
                server.run()
            finally:
                service.subscriber.stop()

        threading.Thread(target=serve, daemon=True).start()
        service.follow()  # If it fails, the process ends, and no stale answer is given.


if __name__ == "__main__":
    try:
        main()
    except glassvec.GlassvecError as error:
        raise SystemExit(str(error)) from None
    except KeyboardInterrupt:
        pass

"""Opening a deployment's Kafka and Redis, and which of their errors pass."""

from contextlib import closing, suppress

from kafka.errors import KafkaError
from redis import RedisError

from glassvec.broker.reading import Reader
from glassvec.broker.topics import BrokerUnreachable, ensure_topics
from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.store.blobs import Missing
from glassvec.store.connection import RESTORE, Origin, Store, StoreEmpty
from glassvec.store.fence import Fenced

PASSING = (RedisError, KafkaError, BrokerUnreachable, Fenced, Missing, StoreEmpty)
"""After one of these a service drops what it has in memory, waits, and goes on from what Redis holds."""


def open_store(deployment: Deployment) -> tuple[Store, Origin]:
    """Create what a new deployment lacks, and check that Kafka and Redis belong together."""
    store, origin = Store(deployment), None
    store.check_eviction()
    with suppress(StoreEmpty):
        origin = store.origin()  # First, so that a mistyped prefix creates no topics.
    topic = ensure_topics(deployment)
    if origin is None:
        with closing(Reader(deployment, "terms")) as terms:
            if any(terms.ends().values()):
                raise StoreEmpty(
                    f"Kafka has served a model, but Redis is empty. Check GLASSVEC_REDIS. If it was lost: {RESTORE}"
                )
        store.begin(*topic)
        origin = store.origin()
    if (origin.records_topic, origin.partitions) != topic:
        raise GlassvecError(f"The state in Redis was built from an earlier records topic of this name. {RESTORE}")
    return store, origin

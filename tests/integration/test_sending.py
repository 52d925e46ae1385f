import random
from contextlib import closing

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from glassvec.broker.sending import Sender
from glassvec.broker.topics import ensure_topics, packings
from glassvec.messages import Message
from tests.support.cluster import eventually


def test_what_does_not_compress_fits_a_new_topic_and_one_with_a_lower_limit(cluster):
    deployment, rng = cluster.deployment, random.Random(0)
    ensure_topics(deployment)
    with closing(KafkaAdminClient(**deployment.kafka_options())) as admin:
        admin.alter_configs([ConfigResource("TOPIC", deployment.topics()["vectors"], {"max.message.bytes": "1000000"})])
    eventually(lambda: [packing.size for _, packing in sorted(packings(deployment).items())] == [1_000_000, 8_000_000])
    sent = [(b"%d" % (number % 50), rng.randbytes(rng.randrange(20_000))) for number in range(900)]
    with closing(Sender(deployment, "test")) as sender:
        sender.send(Message(topic, *pair) for topic in ("vectors", "vectors.search") for pair in sent)
    for topic in ("vectors", "vectors.search"):
        assert [(message.key, message.value) for message in cluster.received(topic)] == sent

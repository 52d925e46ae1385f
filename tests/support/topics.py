"""Topics of a test's own, filled with messages such as the service sends."""

import uuid
from contextlib import closing
from dataclasses import asdict
from itertools import takewhile

import orjson
from kafka import KafkaAdminClient

from glassvec import CaughtUp, Deployment, Pair, PairWithdrawn, Vector, VectorDeleted
from glassvec.broker.sending import Sender
from glassvec.messages import Message, pair_key, pair_value, pmid_key

PARTITIONS = 2
SIZES = {"vectors.search": PARTITIONS, "synonyms": 1, "subscribers": 1}


def vector(pmid, model=1, space="one"):
    return Vector([pmid + 7, 3], [f"term {pmid}", "β-1.5"], [0.8, 0.6], model, space, pmid, 2020)


def pair(number, probability=0.9):
    return Pair(f"a{number}", f"b{number}", probability, "spelling")


def message(change, topic="vectors.search"):
    match change:
        case Vector(pmid=pmid):
            return Message(topic, pmid_key(pmid), orjson.dumps(change), pmid % PARTITIONS)
        case VectorDeleted(pmid):
            return Message(topic, pmid_key(pmid), None, pmid % PARTITIONS)
        case Pair():
            return Message("synonyms", pair_key(change), pair_value(change, 1, "one"))
        case PairWithdrawn(one, other):
            return Message("synonyms", pair_key((one, other)), None)


def applied(events, state=None):
    """What a store holds after these events."""
    state = dict(state or {})
    for event in events:
        match event:
            case Vector(pmid=pmid):
                state[pmid] = event
            case VectorDeleted(pmid):
                state.pop(pmid, None)
            case Pair():
                state[event[:2]] = event
            case PairWithdrawn(one, other):
                state.pop((one, other), None)
    return state


def drained(subscriber):
    return list(takewhile(lambda event: event != CaughtUp(), subscriber))


class Topics:
    def __init__(self, servers):
        self.group = f"test-{uuid.uuid4().hex[:8]}"
        self.deployment = Deployment(**asdict(servers), topic_prefix=self.group)
        self.admin = KafkaAdminClient(**self.deployment.kafka_options())
        self.create(*SIZES)
        self.sender = Sender(self.deployment, "test")

    def close(self):
        self.sender.close()
        self.admin.close()

    def create(self, *topics):
        configs = {"cleanup.policy": "compact", "delete.retention.ms": str(90 * 24 * 3600 * 1000)}
        names = {self.deployment.topics()[topic]: SIZES[topic] for topic in topics}
        self.admin.create_topics(
            {name: {"num_partitions": n, "replication_factor": 1, "configs": configs} for name, n in names.items()}
        )
        self.admin.wait_for_topics(list(names), timeout_ms=60_000)

    def make_again(self, topic):
        self.sender.close()
        self.admin.delete_topics([self.deployment.topics()[topic]])
        self.create(topic)
        self.sender = Sender(self.deployment, "test")

    def send(self, *changes):
        """In one transaction."""
        self.sender.send(map(message, changes))

    def abort(self, *changes):
        with closing(Sender(self.deployment, "aborting")) as sender:
            sender._commit = sender._producer.abort_transaction
            sender.send(map(message, changes))

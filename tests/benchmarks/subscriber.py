"""The CPU time that a subscriber takes for real vectors, beside a bare consumer that only parses them.

python -m tests.benchmarks.subscriber MODEL FILE [MESSAGES]
"""

import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice, takewhile
from pathlib import Path

import orjson
from kafka import KafkaConsumer

from glassvec import CaughtUp, Subscriber
from glassvec.messages import Message, pmid_key
from tests.support import servers
from tests.support.cluster import glassvec
from tests.support.topics import PARTITIONS, Topics


def fill(topics, model, file, total):
    """The file's vectors are repeated under new PMIDs."""
    lines = glassvec("embed", file, "--model", model, "--kind", "search").stdout.encode().splitlines()
    print(f"{total:,} messages of {sum(map(len, lines)) / len(lines):,.0f} bytes")
    messages = (
        Message("vectors.search", pmid_key(n), b'{"pmid":%d,%b' % (n, line.partition(b",")[2]), n % PARTITIONS)
        for n, line in zip(range(1, total + 1), cycle(lines))
    )
    while some := list(islice(messages, 2000)):
        topics.sender.send(some)


def bare(topics, total):
    options = topics.deployment.kafka_options() | {"auto_offset_reset": "earliest", "isolation_level": "read_committed"}
    with KafkaConsumer(topics.deployment.topics()["vectors.search"], **options) as consumer:
        return sum(bool(orjson.loads(message.value)) for message in islice(consumer, total))


def events(topics, total):
    subscriber = Subscriber(f"{topics.group}-events", deployment=topics.deployment)
    return sum(1 for _ in takewhile(lambda event: not isinstance(event, CaughtUp), subscriber))


def batches(topics, total):
    subscriber = Subscriber(f"{topics.group}-batches", deployment=topics.deployment)
    return sum(len(batch.vectors) for batch in takewhile(lambda batch: not batch.caught_up, subscriber.batches()))


def main(model, file, total=100_000):
    total = int(total)
    with (
        tempfile.TemporaryDirectory() as home,
        servers.running_servers(Path(home)) as addresses,
        closing(Topics(addresses)) as topics,
    ):
        fill(topics, model, file, total)
        for read in (bare, events, batches):
            cpu, wall = time.process_time(), time.monotonic()
            assert read(topics, total) == total
            print(f"{read.__name__}: {time.process_time() - cpu:.1f} s of CPU in {time.monotonic() - wall:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])

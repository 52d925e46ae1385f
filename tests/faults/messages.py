"""Faults that other clients bring: bad messages, another partitioner, and subscribers that stay away."""

from contextlib import ExitStack, closing
from dataclasses import replace

import orjson
from kafka import KafkaProducer, codec

from glassvec.broker.reading import Reader, last_values
from glassvec.broker.topics import home_of
from glassvec.messages import pair_key
from glassvec.records.codec import encode
from glassvec.records.limits import MAX_TEXT
from glassvec.records.record import Record
from glassvec.store.models import from_published

_CODECS = [None, *(name for name in ("gzip", "snappy", "lz4", "zstd") if getattr(codec, f"has_{name}")())]


def produce(arena, messages, compression=None):
    """Keys, values and partitions, from a client that is not ours. Returns their partitions and offsets."""
    deployment = arena.cluster.deployment
    options = {"compression_type": compression, "max_request_size": 50_000_000}
    with closing(KafkaProducer(**deployment.kafka_options(), **options)) as producer:
        sent = [producer.send(deployment.topics()["records"], value, key, None, p) for key, value, p in messages]
        return [(delivery.get(60).partition, delivery.get().offset) for delivery in sent]


def misplace(arena, records, compression=None):
    """Every record of a PMID goes to one wrong partition, with a key that is missing or another's."""
    partitions = arena.cluster.deployment.partitions
    keys = (arena.rng.choice([None, b"1", b"\xff"]) for _ in records)
    places = ((home_of(record.pmid, partitions) + 1 + record.pmid % 2) % partitions for record in records)
    produce(arena, zip(keys, map(encode, records), places, strict=True), compression)
    arena.load.note(records)


def other_partitioner(arena):
    """The proper records that follow must stand, even when a restore forwards the misplaced ones again."""
    for compression in _CODECS:
        articles = arena.load.new_articles(8)
        revised = [replace(article, title="Revised") for article in articles[:4]]
        misplace(arena, [*articles, *revised, Record(articles[4].pmid, deleted=True)], compression)
    arena.cluster.catch_up()
    arena.load.send([Record(articles[0].pmid, deleted=True), articles[1], articles[4]])
    arena.struck["records from another partitioner"] += 1


def bad_messages(arena):
    """Each is rejected with its place, and the longest text that is allowed gets through."""
    pmid = arena.rng.randint(1, len(arena.load.latest))
    bad = [
        arena.rng.randbytes(200),
        b"",
        None,
        b'{"pmid": %d, "title": "cut sh' % pmid,
        b"[" * 100_000,
        b'{"pmid": %d, "title": "\\ud800"}' % pmid,
        b'{"pmid": 1e400, "deleted": true}',
        orjson.dumps({"pmid": "9" * 900_000, "title": ""}),
        orjson.dumps({"pmid": pmid, "abstract": "a" * (MAX_TEXT + 1)}),
        orjson.dumps({"pmid": pmid, "abstract": "far over the broker's limit, but compressed " * 100_000}),
    ]
    partitions = range(arena.cluster.deployment.partitions)
    places = set(produce(arena, [(b"%d" % pmid, value, arena.rng.choice(partitions)) for value in bad], "gzip"))
    (longest,) = arena.load.new_articles(1)
    misplace(arena, [replace(longest, abstract=longest.abstract.ljust(MAX_TEXT - len(longest.title), "\x01"))])

    def rejected():
        rejects = (reject for _, reject in arena.cluster.messages("rejects") if reject["reason"] == "malformed")
        return {(reject["source"]["partition"], reject["source"]["offset"]) for reject in rejects}

    arena.until(lambda: places <= rejected(), "every bad message is rejected")
    arena.struck["undecodable and oversized messages"] += 1


def away_during_compaction(arena):
    """Subscribers leave, and the broker removes messages that they have not read. Returns what brings them back."""
    cluster, subscribers = arena.cluster, []
    for topic in ("vectors", "synonyms"):
        for aborted in (False, True):
            with closing(Reader(cluster.deployment, topic, aborted=aborted)) as reader:
                left = reader.ends()
                held = {m.key: m.value for some in reader.read(dict.fromkeys(left, 0), left) for m in some}
            subscribers.append((topic, aborted, left, held))

    def holds(key):
        return key in {pair_key(pair).decode() for pair in from_published(arena.store, lambda stored: stored.synonyms)}

    def unread(topic, _, left, __):
        return {(message.partition, message.offset) for message in cluster.received(topic, left)}

    # A pair comes and goes, and so do its articles.
    word = "".join(arena.rng.choices(["ba", "de", "fi", "go", "ku", "la", "me"], k=6))
    articles = [replace(article, title=f"{word}tation {word}tations") for article in arena.load.new_articles(8)]
    for records, is_held in ((articles, True), ([Record(a.pmid, deleted=True) for a in articles], False)):
        arena.load.send(records)
        arena.until(lambda is_held=is_held: holds(f"{word}tation|{word}tations") == is_held, "the pair changes")
    missed = [(subscriber, unread(*subscriber)) for subscriber in subscribers[::2]]
    eager = {"segment.ms": "500", "min.cleanable.dirty.ratio": "0", "min.compaction.lag.ms": "0"}
    usual = {"segment.ms": "604800000", "min.cleanable.dirty.ratio": "0.5"}
    with ExitStack() as settings:
        for topic in ("vectors", "synonyms"):
            settings.enter_context(arena.topic_set(topic, eager, usual))
        for subscriber, places in missed:
            arena.until(lambda s=subscriber, p=places: p - unread(*s), f"{subscriber[0]} is compacted")
    arena.struck["topics compacted"] += 1

    def come_back():
        """After a check, which reads as one that joins late."""
        for topic, aborted, left, held in subscribers:
            held.update({message.key: message.value for message in cluster.received(topic, left, aborted)})
            state = {key: value for key, value in held.items() if value}
            late = last_values(cluster.deployment, topic, aborted=aborted)
            if (topic, aborted) == ("vectors", True) and state != late:
                # It may hold an aborted vector that compaction has removed: the same text under a later model.
                print("A returning subscriber holds vectors that a late one does not.")
                cluster.check({int(key): value for key, value in state.items()})
            else:
                assert state == late, (topic, aborted, state.items() ^ late.items())

    return come_back

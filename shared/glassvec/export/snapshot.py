"""The topics as they stood at one moment, while the service goes on writing."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from kafka import TopicPartition

from glassvec.arrays import Array
from glassvec.broker.reading import Reader
from glassvec.client.catalog import Catalog, newest_space
from glassvec.client.events import pair_change
from glassvec.client.stamp import Position, Stamp, place_name
from glassvec.deployment import Deployment, Topic
from glassvec.progress import Advance, Progress
from glassvec.synonyms.pairs import Pair

_DELETED = -1


class Snapshot:
    """Compaction may take a value away meanwhile, but only for a later one, which a subscriber then gets."""

    def __init__(self, deployment: Deployment, topics: Sequence[Topic]) -> None:
        self._deployment = deployment
        with closing(Catalog(deployment, topics)) as catalog:
            facts = catalog.require()
            now, ends = catalog.ends(TopicPartition(name, p) for name in facts for p in range(facts[name].partitions))
        self.spaces = {topic: None if topic == "synonyms" else newest_space(deployment, topic)[0] for topic in topics}
        """None if the topic has no vector."""
        self._positions: dict[Topic, dict[int, Position]] = {topic: {} for topic in topics}
        for (name, partition), end in ends.items():
            topic = catalog.topics[name]
            self._positions[topic][partition] = Position(facts[name].id, end, now, self.spaces[topic])

    def stamp(self, topics: Sequence[Topic]) -> Stamp:
        return Stamp({place_name(topic, p): at for topic in topics for p, at in self._positions[topic].items()})

    def synonyms(self) -> list[Pair]:
        ends = self._ends("synonyms")
        with closing(Reader(self._deployment, "synonyms")) as reader:
            last = {m.key: m.value for some in reader.read(dict.fromkeys(ends, 0), ends) for m in some}
        changes = (pair_change(key, value) for key, value in last.items() if key)
        return [change for change in changes if isinstance(change, Pair)]

    def vectors(self, topic: Topic, progress: Progress) -> Iterator[list[bytes]]:
        """Each article's last message. A partition is read twice, so that only offsets are held in memory."""
        ends = self._ends(topic)
        with closing(Reader(self._deployment, topic)) as reader, progress(topic, 2 * sum(ends.values())) as advance:
            for partition in ends:
                last = _last_offsets(reader, partition, ends, advance)
                for messages in filter(None, reader.read({partition: int(last[0])} if len(last) else {}, ends)):
                    offsets = np.array([message.offset for message in messages])
                    is_last = last.take(last.searchsorted(offsets), mode="clip") == offsets
                    yield [m.value for m, wanted in zip(messages, is_last.tolist(), strict=True) if wanted and m.value]
                    advance(len(messages))

    def _ends(self, topic: Topic) -> dict[int, int]:
        return {partition: position.offset for partition, position in self._positions[topic].items()}


def _last_offsets(reader: Reader, partition: int, ends: dict[int, int], advance: Advance) -> Array:
    """In order. A deleted article has none."""
    pmids, offsets = array("q"), array("q")
    for messages in reader.read({partition: 0}, ends):
        pmids.extend(int(message.key or 0) for message in messages)
        offsets.extend(message.offset if message.value else _DELETED for message in messages)
        advance(len(messages))
    last = np.array(offsets, np.int64)[::-1][np.unique(np.array(pmids)[::-1], return_index=True)[1]]
    return np.sort(last[last != _DELETED])

"""Users' judgements of synonym pairs, kept on the labels topic so that they outlive Redis."""

from collections.abc import Iterable
from contextlib import closing, suppress

import orjson

from glassvec.broker.reading import Reader
from glassvec.broker.sending import Sender
from glassvec.deployment import Deployment
from glassvec.errors import InputError
from glassvec.judging.labels import ANSWERS, Label, LabelSet
from glassvec.messages import Message


def as_message(label: Label) -> Message:
    key = "|".join(filter(None, (label.term1, label.term2, label.judge)))
    return Message("labels", key.encode(), orjson.dumps(label._asdict()) if label.answer else None)


def from_message(key: bytes | None, value: bytes | None) -> Label | None:
    """Any client may write to the topic, and a message that is no label must not stop the refresher."""
    with suppress(ValueError, TypeError, KeyError, InputError):
        one, other, *judge = (key or b"").decode().split("|", 2)
        if value is None:
            return Label.of(one, other, None, *judge)
        if (answer := orjson.loads(value)["answer"]) in ANSWERS:
            return Label.of(one, other, answer, *judge)
    return None


class Labels(LabelSet):
    """The labels as far as the topic has been read. It is for one thread at a time."""

    def __init__(self, deployment: Deployment) -> None:
        super().__init__()
        self.position = 0
        self._deployment, self._reader = deployment, Reader(deployment, "labels")

    def catch_up(self) -> None:
        self._read_to(self._reader.readable_ends()[0])

    def add(self, labels: Iterable[Label]) -> None:
        """Return once the broker has them, and they have been read back."""
        with closing(Sender(self._deployment)) as sender:
            sender.send(map(as_message, labels))
        self._read_to(self._reader.ends()[0])

    def close(self) -> None:
        self._reader.close()

    def _read_to(self, end: int) -> None:
        for messages in self._reader.read({0: self.position}, {0: end}):
            self.apply(filter(None, (from_message(message.key, message.value) for message in messages)))
        self.position = end

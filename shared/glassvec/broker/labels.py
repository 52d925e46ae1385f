"""Users' judgements of synonym pairs, kept on the labels topic so that they outlive Redis."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import orjson

from glassvec.broker.reading import Reader
from glassvec.deployment import Deployment
from glassvec.messages import Message, pair_key
from glassvec.synonyms.candidates import Terms, in_order
from glassvec.synonyms.forms import as_term
from glassvec.synonyms.pairs import Pair


def label_messages(answers: Mapping[Terms, bool | None]) -> list[Message]:
    """None takes a label back."""
    return [
        Message("labels", pair_key(terms), None if answer is None else _value(terms, answer))
        for terms, answer in answers.items()
    ]


def _value(terms: Terms, answer: bool) -> bytes:
    return orjson.dumps({"term1": terms[0], "term2": terms[1], "synonyms": answer})


class Labels:
    """The last answer for each pair, as far as the topic has been read."""

    def __init__(self, deployment: Deployment) -> None:
        self.answers: dict[Terms, bool] = {}
        self.position = 0
        self._reader = Reader(deployment, "labels")

    def catch_up(self) -> None:
        end = self._reader.readable_ends()[0]
        for messages in self._reader.read({0: self.position}, {0: end}):
            for message in messages:
                # Any client may write here, and a message that is no label must not stop the refresher.
                with suppress(ValueError, TypeError, KeyError):
                    self._apply(message.key or b"", message.value)
        self.position = end

    def allowed(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The pairs that no label refuses."""
        return [pair for pair in pairs if self.answers.get(pair[:2], True)]

    def close(self) -> None:
        self._reader.close()

    def _apply(self, key: bytes, value: bytes | None) -> None:
        one, other = map(as_term, key.decode().split("|"))
        if value is None:
            self.answers.pop(in_order(one, other), None)
        elif isinstance(answer := orjson.loads(value)["synonyms"], bool):
            self.answers[in_order(one, other)] = answer

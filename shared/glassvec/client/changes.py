"""From messages to changes, all in one id space."""

from collections.abc import Callable
from typing import Any

from glassvec.client.errors import SpaceChanged
from glassvec.client.events import Change, VectorDeleted, pair_change, vector_change
from glassvec.errors import InputError
from glassvec.vector import Vector


class Decoder:
    """A topic can still hold vectors of an earlier id space. They come out as deletions, as they are of no use."""

    def __init__(
        self, synonyms_topic: str, space: str | None, newest: Callable[[], tuple[str | None, dict[int, int]]]
    ) -> None:
        """`newest` is as `newest_space`. With no `space`, that one is taken when the first vector comes."""
        self._synonyms_topic, self.space, self._newest = synonyms_topic, space, newest
        self._outdated_before: dict[int, int] = {}

    def hold(self, space: str) -> None:
        if self.space not in (None, space):
            raise SpaceChanged.between(str(self.space), space)
        self.space = space

    def decode(self, message: Any) -> Change:
        decode = pair_change if message.topic == self._synonyms_topic else vector_change
        try:
            change = decode(message.key, message.value)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"The message at offset {message.offset} of {message.topic}, partition {message.partition}, "
                "is not one of glassvec's. Check GLASSVEC_TOPIC_NAMES, and what else writes to that topic."
            ) from None
        if not isinstance(change, Vector) or change.space == self.space:
            return change
        if message.offset >= self._outdated_before.get(message.partition, 0):
            newest, ends = self._newest()
            self.hold(newest or change.space)
            self._outdated_before = ends
        return change if change.space == self.space else VectorDeleted(int(message.key))

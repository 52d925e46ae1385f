"""Synonyms in memory, for expanding queries."""

import logging
import threading
from collections.abc import Iterable
from typing import Self

from glassvec.client.errors import MustStartAgain
from glassvec.client.subscriber import Subscriber
from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.synonyms.pairs import Pair
from glassvec.text.tokens import split

log = logging.getLogger("glassvec.subscriber")

_RETRY_SECONDS = 2


class SynonymTable:
    """Any thread may read it, with no lock, and each call sees one state."""

    def __init__(self, pairs: Iterable[Pair] = ()) -> None:
        self._state: tuple[dict[str, dict[str, float]], int] = {}, 1
        """Each term's partners, likeliest first, and the most words of any term. It is replaced, never changed."""
        self.update(pairs)

    def __len__(self) -> int:
        """The number of pairs."""
        return sum(map(len, self._state[0].values())) // 2

    def update(self, pairs: Iterable[Pair], withdrawn: Iterable[tuple[str, str]] = ()) -> None:
        """For one thread at a time."""
        (partners, longest), changed = self._state, dict[str, dict[str, float]]()
        changes = [*((*terms, None) for terms in withdrawn), *(pair[:3] for pair in pairs)]
        for one, other, probability in changes:
            for term, partner in ((one, other), (other, one)):
                if term not in changed:
                    changed[term] = dict(partners.get(term, {}))
                if probability is None:
                    changed[term].pop(partner, None)
                else:
                    changed[term][partner] = probability
        partners = dict(partners)
        for term, own in changed.items():
            partners[term] = dict(sorted(own.items(), key=lambda item: (-item[1], item[0])))
            longest = max(longest, term.count(" ") + 1)
            if not own:
                del partners[term]
        self._state = partners, longest

    def synonyms(self, term: str) -> dict[str, float]:
        """The probability of each partner, likeliest first. Partners' partners are not among them."""
        from glassvec.synonyms.forms import as_term

        return dict(self._state[0].get(as_term(term), {}))

    def expand(self, query: str, min_probability: float = 0) -> list[list[str]]:
        """For each word or known phrase of the query, in lower case: itself, then its synonyms."""
        (partners, longest), tokens = self._state, [token.lower() for token in split(query)]
        groups, first = [], 0
        while first < len(tokens):
            for end in range(min(first + longest, len(tokens)), first, -1):
                term = " ".join(tokens[first:end])
                if others := [other for other, p in partners.get(term, {}).items() if p >= min_probability]:
                    break
            if term[0].isalnum():
                groups.append([term, *others])
            first = end
        return groups


class LiveSynonyms(SynonymTable):
    """A table that a thread keeps current. Through an outage it keeps answering from what it has."""

    def __init__(self, deployment: Deployment | None = None, *, timeout: float = 60) -> None:
        """Returns once it holds every pair."""
        super().__init__()
        self._subscriber = Subscriber(vectors=None, deployment=deployment)
        self._started, self._closed = threading.Event(), threading.Event()
        self.error: Exception | None = None
        """Why it has stopped following for now, if it has."""
        self._thread = threading.Thread(target=self._follow, name="glassvec synonyms", daemon=True)
        self._thread.start()
        if not self._started.wait(timeout) or self.error:
            error = self.error or GlassvecError(f"Kafka did not send all the synonyms within {timeout:g} s.")
            self.close()
            raise error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        while self._thread.is_alive():  # A loop that is just ending would use up a single request.
            self._subscriber.stop()
            self._thread.join(0.1)

    def _follow(self) -> None:
        table = SynonymTable()
        while not self._closed.is_set():
            try:
                is_whole = False
                for batch in self._subscriber.batches(10_000):
                    table.update(batch.pairs, batch.withdrawn)
                    if is_whole := is_whole or batch.caught_up:
                        self._state, self.error = table._state, None
                        self._started.set()
            except Exception as error:
                self.error = error
                if not self._started.is_set():
                    self._started.set()
                    return
                if isinstance(error, MustStartAgain):
                    table = SynonymTable()
                    self._subscriber.forget()
                log.warning("The synonym table is not current, and will try again: %s", repr(error))
                self._closed.wait(_RETRY_SECONDS)

"""Dimension ids: given once, in order, and never taken back."""

from collections.abc import Callable, Mapping, Sequence

from glassvec.errors import GlassvecError
from glassvec.model.vocabulary import MOST_IDS, Vocabulary


class Registry:
    def __init__(
        self,
        known: Mapping[str, int] | None = None,
        announce: Callable[[Mapping[str, int]], None] = lambda _: None,
    ) -> None:
        """`announce` makes new ids durable. It is called before they are used."""
        self.ids, self._announce = dict(known or {}), announce

    def vocabulary(self, terms: Sequence[str]) -> Vocabulary:
        """Give ids to the terms that have none. Frequent terms come first, which packs the counters tighter."""
        size = max(self.ids.values(), default=-1) + 1
        new = {term: number for number, term in enumerate((t for t in terms if t not in self.ids), size)}
        if size + len(new) > MOST_IDS:
            raise GlassvecError(f"An id space holds at most {MOST_IDS:,} terms, and this one is full.")
        if new:
            self._announce(new)
            self.ids.update(new)
        return Vocabulary.from_ids({term: self.ids[term] for term in terms}, size + len(new))

"""Counting what the sweep after a new baseline would delete."""

from collections.abc import Iterator
from typing import NamedTuple

from glassvec.records.order import nlm_year
from glassvec.store.articles import Articles
from glassvec.store.connection import Store


class Count(NamedTuple):
    lacking: int
    """Live NLM records of years before the baseline's."""
    articles: int

    @property
    def needs_approval(self) -> bool:
        return 100 * self.lacking > self.articles


def segment_counts(store: Store, year: int) -> Iterator[Count]:
    """One count a segment, so that the caller can stop: all of PubMed has many."""
    partitions = store.origin().partitions
    for partition in range(partitions):
        articles, row = Articles(store, partition, partitions), 0
        while stored := articles.segment_from(row):
            entries = articles.entries(stored.segment.pmids[stored.live].tolist()).values()
            years = [nlm_year(entry.rank) for entry in entries]
            yield Count(sum(found is not None and found < year for found in years), len(years))
            row = int(stored.segment.rows[-1]) + 1

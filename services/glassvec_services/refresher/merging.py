"""Joining the small segments that workers store. Each spells out its own tokens, so small ones cost memory and time.

Only between refreshes, as a cut in progress names its segments. Rows keep their numbers.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from glassvec.arrays import Array
from glassvec.refresh.job import batches
from glassvec.segments import SEGMENT_ROWS, Segment, SegmentName
from glassvec.store.articles import Articles
from glassvec_services.faults import reached

Commit = Callable[[], AbstractContextManager[Any]]
_LEAST_LIVE_SHARE = 0.85


def merge_counted(articles: Articles, live: Array, commit: Commit) -> None:
    """The segments of the published cut, less the rows that its counters have given up."""
    names = [name for name in articles.names() if name.end <= len(live)]
    sizes = {name: int(np.count_nonzero(live[name.first : name.end])) for name in names}
    for group in batches(names, list(sizes.values()), SEGMENT_ROWS):
        if len(group) > 1 or sizes[group[0]] < _LEAST_LIVE_SHARE * group[0].size:
            parts = [articles.segment(name) for name in group if sizes[name]]
            merged = Segment.concatenate(parts) if parts else None
            _replace(articles, group, merged and merged.select(live[merged.rows]), commit)


def merge_new(articles: Articles, row: int, rows: int, commit: Commit) -> int:
    """Make one full segment of those from a row past the cut, if enough have come. Returns the row to go on from.

    Otherwise a backfill would hold a third more until its first refresh is over.
    """
    names = articles.names(row) if rows - row > SEGMENT_ROWS else []
    for group in batches(names, [name.size for name in names], SEGMENT_ROWS)[:-1]:
        row = group[-1].end
        if len(group) > 1:
            _replace(articles, group, Segment.concatenate(list(map(articles.segment, group))), commit)
            break
    return row


def _replace(articles: Articles, names: Sequence[SegmentName], merged: Segment | None, commit: Commit) -> None:
    with commit() as pipe:
        articles.remove_segments(pipe, names)
        if merged:
            articles.add_segment(pipe, merged)
    reached("segments merged")

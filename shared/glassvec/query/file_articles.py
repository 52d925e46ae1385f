"""The articles of files, for a model folder."""

import os
import tempfile
from array import array
from collections.abc import Iterable, Iterator

import numpy as np
import zstandard

from glassvec.arrays import Array
from glassvec.query.articles import NoArticle, drawn
from glassvec.records.codec import decode, encode
from glassvec.records.order import claim, highest_versions, rank_after
from glassvec.records.record import Record
from glassvec.segments import SEGMENT_ROWS, Segment

_NO_CLAIM = -1


class FileArticles:
    """Texts are compressed into a temporary file. Memory holds 24 bytes an article."""

    def __init__(self, sources: Iterable[Iterable[Record]]) -> None:
        """Each source is one file's records. Revisions and deletions apply as in a build."""
        self._texts = tempfile.TemporaryFile()  # noqa: SIM115
        pmids, claims, ends = array("q"), array("q"), array("q", [0])
        compress = zstandard.ZstdCompressor(level=1).compress
        for source in sources:
            for record in highest_versions(source):
                pmids.append(record.pmid)
                claims.append(claim(record) or _NO_CLAIM)
                ends.append(ends[-1] + (0 if record.deleted else self._texts.write(compress(encode(record)))))
        self._texts.flush()
        rows, edges = _standing(np.asarray(pmids), claims), np.asarray(ends)
        self._pmids, self._starts, self._sizes = np.asarray(pmids)[rows], edges[rows], np.diff(edges)[rows]

    def count(self) -> int:
        return int(np.count_nonzero(self._sizes))

    def record(self, pmid: int) -> Record:
        place = int(np.searchsorted(self._pmids, pmid))
        if place == len(self._pmids) or self._pmids[place] != pmid:
            raise NoArticle(pmid, "unknown_pmid")
        if not self._sizes[place]:
            raise NoArticle(pmid, "deleted_pmid")
        return decode(zstandard.decompress(os.pread(self._texts.fileno(), self._sizes[place], self._starts[place])))

    def sample(self, most: int) -> Iterator[Segment]:
        live = self._pmids[self._sizes > 0]
        pmids = live[drawn(live, most / max(len(live), 1))][:most].tolist()
        for first in range(0, len(pmids), SEGMENT_ROWS):
            records = [self.record(pmid) for pmid in pmids[first : first + SEGMENT_ROWS]]
            yield Segment.from_records(records, range(first, first + len(records)), first)

    def close(self) -> None:
        self._texts.close()


def _standing(pmids: Array, claims: "array[int]") -> Array:
    """The row of the record that stands for each PMID, in order of PMID."""
    order = np.argsort(pmids, kind="stable")
    _, firsts, counts = np.unique(pmids[order], return_index=True, return_counts=True)
    standing = order[firsts]
    for place in np.flatnonzero(counts > 1):
        rank = 0
        for row in order[firsts[place] : firsts[place] + counts[place]].tolist():
            if (after := rank_after(rank, None if claims[row] == _NO_CLAIM else claims[row])) is not None:
                rank, standing[place] = after, row
    return standing

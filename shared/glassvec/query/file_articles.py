"""The articles of files, for a model folder."""

import os
import tempfile
import threading
from array import array
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile

import numpy as np
import zstandard

from glassvec.arrays import Array
from glassvec.parallel import in_threads
from glassvec.query.articles import NoArticle, drawn
from glassvec.records.codec import decode, encode
from glassvec.records.order import claim, highest_versions
from glassvec.records.record import Record
from glassvec.records.standing import standing
from glassvec.segments import SEGMENT_ROWS, Segment


class FileArticles:
    """Texts are compressed into a temporary file. Memory holds 24 bytes an article."""

    def __init__(self, sources: Iterable[Iterable[Record]], only: Container[int] | None = None) -> None:
        """Each source is one file's records. Revisions and deletions apply as in a build. `only` names PMIDs."""
        self._texts, self._writing = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        try:
            stored = list(in_threads(lambda source: self._store(source, only), sources))
        except BaseException:
            self.close()  # That stops the other files' threads.
            raise
        self._texts.flush()
        pmids, claims, starts, sizes = np.concatenate([np.zeros((0, 4), np.int64), *stored]).T
        rows = np.flatnonzero(standing(pmids, claims))
        rows = rows[np.argsort(pmids[rows])]
        self._pmids, self._starts, self._sizes = pmids[rows], starts[rows], sizes[rows]

    def _store(self, source: Iterable[Record], only: Container[int] | None) -> Array:
        """For each record: its PMID, its claim, and the start and the size of its text."""
        rows, compress, file = array("q"), zstandard.ZstdCompressor(level=1).compress, self._texts
        for record in highest_versions(takewhile(lambda _: not file.closed, source)):
            if only is None or record.pmid in only:
                text = b"" if record.deleted else compress(encode(record))
                with self._writing:
                    rows.extend((record.pmid, claim(record) or 0, file.tell(), file.write(text)))
        return np.asarray(rows).reshape(-1, 4)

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

        def segment(first: int) -> Segment:
            records = [self.record(pmid) for pmid in pmids[first : first + SEGMENT_ROWS]]
            return Segment.from_records(records, range(first, first + len(records)), first)

        return in_threads(segment, range(0, len(pmids), SEGMENT_ROWS))

    def close(self) -> None:
        self._texts.close()

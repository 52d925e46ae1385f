"""One of NLM's files, fetched and checked before any of it is read."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

from glassvec.errors import InputError
from glassvec.records import formats
from glassvec.records.order import highest_versions
from glassvec.records.record import Record
from glassvec.records.source import open_bytes
from glassvec_services.feed.listing import SourceError
from glassvec_services.feed.plan import Folder, NlmFile


def checked_records(content: Iterable[bytes], md5: str, folder: Folder, file: NlmFile) -> Iterator[Record]:
    """The file's records. A wrong MD5 raises SourceError before the first, and a fault inside raises InputError.

    The copy on disk never has a name, so it is gone however this process ends.
    """
    with TemporaryFile() as copy:
        digest = hashlib.md5(usedforsecurity=False)
        for chunk in content:
            digest.update(chunk)
            copy.write(chunk)
        if digest.hexdigest() != md5:
            raise SourceError(f"{file} does not match its MD5: it is damaged, or still being uploaded.")
        copy.seek(0)
        record = None
        with open_bytes(Path(f"/dev/fd/{copy.fileno()}")) as stream:
            for record in highest_versions(formats.read(stream, need_pmid=True, need_abstracts=True)):
                record.nlm_file = str(file)
                yield record
        if record is None and folder == "baseline":  # The sweep would delete what it should have held.
            raise InputError("it holds no records")

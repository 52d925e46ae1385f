"""Reading what a server says of its files: a folder's listing, a checksum, and when to come back."""

import re
import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime

from glassvec.errors import GlassvecError
from glassvec_services.feed.plan import NlmFile

SUFFIX = ".xml.gz"

_LINK = re.compile(r"""href=["']?([^"'\s<>]*)""", re.IGNORECASE)
_TITLE = re.compile(r"index of|directory listing", re.IGNORECASE)
# NLM's listing has no </html>. It ends after its </pre>.
_END = re.compile(r"</(pre|table|ul|body|html)>", re.IGNORECASE)
_CHECKSUM = re.compile(r"MD5 ?\(.*\) ?= ?([0-9a-f]{32})|([0-9a-f]{32})(?:\s.*)?", re.IGNORECASE)
_LONGEST_WAIT_SECONDS = 24 * 3600


class SourceError(GlassvecError):
    """The source did not give what was asked for. It may well do so later."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NotThere(SourceError):
    pass


def numbered(names: Iterable[str]) -> set[NlmFile]:
    """Only a year and a number are kept of a name, so no name from a source ever becomes a path."""
    files = (NlmFile.named(name.removesuffix(SUFFIX)) for name in names if name.endswith(SUFFIX))
    return {file for file in files if file}


def parse_listing(page: str, where: str) -> set[NlmFile]:
    links = [(link[1].rpartition("/")[2], link.end()) for link in _LINK.finditer(page)]
    files = numbered(name for name, _ in links)
    if not files and not _TITLE.search(page):
        raise SourceError(f"{where} is not a folder's listing.")
    if not _END.search(page, max((end for name, end in links if name.endswith(SUFFIX)), default=0)):
        raise SourceError(f"The listing of {where} is cut short.")
    return files


def parse_checksum(text: str, where: str) -> str:
    """From NLM's `MD5(name)= hex`, or from what `md5sum` prints."""
    if not (match := _CHECKSUM.fullmatch(text.strip())):
        raise SourceError(f"{where} holds no MD5.")
    return (match[1] or match[2]).lower()


def parse_retry_after(header: str) -> float:
    """Seconds from now, for either form of the header. 0 if it is neither."""
    try:
        seconds = float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_WAIT_SECONDS)

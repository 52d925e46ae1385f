"""Where NLM's files come from: its server, a mirror of it, or a folder."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from glassvec.errors import GlassvecError
from glassvec_services.feed.listing import (
    SUFFIX,
    NotThere,
    SourceError,
    numbered,
    parse_checksum,
    parse_listing,
    parse_retry_after,
)
from glassvec_services.feed.plan import Folder, NlmFile

# Each limit is far above NLM's: 100 MB for a file and 400 kB for a listing.
_MOST_FILE_BYTES = 2_000_000_000
_MOST_TEXT_BYTES = 20_000_000
_CHUNK_BYTES = 1 << 20
_SILENCE_SECONDS = 30

Chunks = Generator[bytes, None, None]


class Source(ABC):
    name: str
    """Safe to show: it holds no credentials."""

    def list_files(self, *, updates_only: bool = False) -> dict[NlmFile, Folder]:
        """A mirror may lack one of the two folders. A file that is in both counts as part of the baseline."""
        folders: list[Folder] = ["updatefiles"] if updates_only else ["updatefiles", "baseline"]
        found = {}
        for folder in folders:
            with suppress(NotThere):
                found[folder] = self._list(folder)
        if not found:
            raise SourceError(f"{self.name} has no folder {' or '.join(folders)}.")
        return {file: folder for folder, files in found.items() for file in files}

    def checksum(self, folder: Folder, file: NlmFile) -> str:
        place = self._place(folder, f"{file}{SUFFIX}.md5")
        return parse_checksum(self._text(place), place)

    def content(self, folder: Folder, file: NlmFile) -> Chunks:
        return self._at_most(_MOST_FILE_BYTES, self._place(folder, f"{file}{SUFFIX}"))

    def _text(self, place: str) -> str:
        return b"".join(self._at_most(_MOST_TEXT_BYTES, place)).decode(errors="replace")

    def _at_most(self, limit: int, place: str) -> Chunks:
        size = 0
        with closing(self._read(place)) as chunks:
            for chunk in chunks:
                if (size := size + len(chunk)) > limit:
                    raise SourceError(f"{place} is larger than the limit of {limit // 1_000_000:,} MB.")
                yield chunk

    @abstractmethod
    def _list(self, folder: Folder) -> set[NlmFile]: ...

    @abstractmethod
    def _place(self, folder: Folder, name: str) -> str: ...

    @abstractmethod
    def _read(self, place: str) -> Chunks: ...


def open_source(given: str) -> Source:
    """Refuses what can never work. Nothing is requested yet, and no message repeats a password."""
    if "://" in given:
        return _Server(given)
    if not given or not (folder := Path(given).expanduser()).is_dir():
        shown = "" if "@" in given else f" {given}"
        raise GlassvecError(f"--source{shown} is neither a folder nor a URL that starts with https:// or http://.")
    return _Directory(folder.absolute())


class _Server(Source):
    def __init__(self, given: str) -> None:
        try:
            url = httpx.URL(given)
        except httpx.InvalidURL:
            url = httpx.URL()
        # A password with a / ? or # in it spills into the parts that are shown.
        if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or "@" in url.path:
            raise GlassvecError(
                "--source must be a folder, or a URL like https://[USER:PASSWORD@]HOST/PATH with the password "
                "percent-encoded."
            )
        self.name = str(url.copy_with(userinfo=b"")).rstrip("/")
        self._auth = (url.username, url.password) if url.userinfo else None

    def _list(self, folder: Folder) -> set[NlmFile]:
        place = self._place(folder, "")
        return parse_listing(self._text(place), place)

    def _place(self, folder: Folder, name: str) -> str:
        return f"{self.name}/{folder}/{name}"

    def _read(self, place: str) -> Chunks:
        headers = {"User-Agent": "glassvec", "Accept-Encoding": "identity"}
        try:
            with httpx.stream(
                "GET", place, auth=self._auth, headers=headers, timeout=_SILENCE_SECONDS, follow_redirects=True
            ) as response:
                if (status := response.status_code) != httpx.codes.OK:
                    kind = NotThere if status == httpx.codes.NOT_FOUND else SourceError
                    answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
                    raise kind(
                        f"{place} answered {answer}.", parse_retry_after(response.headers.get("Retry-After", ""))
                    )
                # Some servers call a .gz file gzip-encoded, but its MD5 is of the bytes as they are.
                yield from response.iter_raw() if place.endswith(SUFFIX) else response.iter_bytes()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SourceError(f"Cannot get {place}: {str(error).rstrip('.') or type(error).__name__}.") from None


class _Directory(Source):
    """If it has neither of NLM's two folders, the files in it are taken as updates."""

    def __init__(self, root: Path) -> None:
        self.name, self._root = str(root), root

    def _list(self, folder: Folder) -> set[NlmFile]:
        with self._reading(place := self._place(folder, "")):
            return numbered(path.name for path in Path(place).iterdir())

    def _place(self, folder: Folder, name: str) -> str:
        is_flat = folder == "updatefiles" and not any((self._root / f).exists() for f in ("baseline", folder))
        return str(self._root / name if is_flat else self._root / folder / name)

    def _read(self, place: str) -> Chunks:
        with self._reading(place), Path(place).open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    @contextmanager
    def _reading(self, place: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kind = NotThere if isinstance(error, FileNotFoundError) else SourceError
            raise kind(f"Cannot read {place}: {error.strerror}.") from None

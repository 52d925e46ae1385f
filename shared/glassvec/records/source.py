"""A file or standard input as a stream of decompressed bytes, or of lines."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from glassvec.errors import InputError
from glassvec.records.limits import MAX_EXPANSION, MAX_RECORD

STDIN = Path("-")
_BUFFER = 1 << 16


class _Metered(io.RawIOBase):
    """A stream that reports the size of each read, and whose failures are InputErrors."""

    def __init__(self, stream: Any, report: Callable[[int], None] | None) -> None:
        self._stream, self._report = stream, report
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except InputError:
            raise
        except EOFError:
            raise InputError("the compressed data ends early; the file is cut short") from None
        except Exception as error:  # Each decompressor has error classes of its own.
            raise InputError(f"the file is damaged: {error}") from error
        self.total += size
        if self._report and size:
            self._report(size)
        return size


@contextmanager
def open_bytes(path: Path, progress: Callable[[int], None] | None = None) -> Iterator[io.BufferedReader]:
    """The content, decompressed if need be. `peek` gives its first 64 kB."""
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"cannot be opened: {error.strerror}") from None
        on_disk = _Metered(file, progress)
        stream: io.BufferedReader = io.BufferedReader(on_disk, _BUFFER)
        if decompressor := _decompressor(stream.peek()):

            def limit_expansion(_: int) -> None:
                if expanded.total > MAX_RECORD + MAX_EXPANSION * on_disk.total:
                    raise InputError(f"the file expands more than {MAX_EXPANSION} times, which is the limit")

            expanded = _Metered(stack.enter_context(decompressor(stream)), limit_expansion)
            stream = io.BufferedReader(expanded, _BUFFER)
        yield stream


def _decompressor(start: bytes) -> Callable[[Any], Any] | None:
    if start.startswith(b"\x1f\x8b"):
        from isal import igzip

        return igzip.open
    if start.startswith(b"\xfd7zXZ\x00"):
        import lzma

        return lzma.open
    if start.startswith(b"BZh"):
        import bz2

        return bz2.open
    if start.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        # The stream reader of `zstandard` takes a file that is cut short for a whole one.
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return zstd.open
    return None


class Lines:
    """The lines of UTF-8 text. `number` is that of the line being read."""

    def __init__(self, stream: io.BufferedReader) -> None:
        # Bad bytes are kept until their line is reached, so that the message can name it.
        self._text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        while True:
            self.number += 1
            line = self._text.readline(MAX_RECORD + 1)
            if not line:
                self.number -= 1
                return
            if len(line) > MAX_RECORD:
                raise InputError(f"the line is longer than the limit of {MAX_RECORD >> 20} MB")
            if not line.isascii():
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise InputError("the text is not UTF-8; save the file as UTF-8") from None
                line = line.removeprefix("\ufeff")  # Files joined with `cat` keep their byte-order marks.
            yield line

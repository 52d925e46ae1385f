"""The fields of a record in the formats that start each with a tag: MEDLINE and RIS."""

from glassvec.errors import InputError
from glassvec.records.limits import MAX_RECORD


class Fields:
    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = {}
        self._size = 0

    def add(self, tag: str, line: str) -> None:
        self._size += len(line)
        if self._size > MAX_RECORD:
            raise InputError(f"a record is larger than the limit of {MAX_RECORD >> 20} MB")
        lines = self._lines.setdefault(tag, [])
        if line := line.strip():
            lines.append(line)

    def has(self, *tags: str) -> bool:
        return any(tag in self._lines for tag in tags)

    def first(self, *tags: str) -> str:
        """The text of the first of these tags that has any, on one line."""
        return " ".join(next(filter(None, map(self._lines.get, tags)), ()))

    def lines(self, *tags: str) -> list[str]:
        return [line for tag in tags for line in self._lines.get(tag, ())]

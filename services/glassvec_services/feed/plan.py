"""What to do next, given what the source lists and what the ledger holds. Nothing here has an effect."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Folder = Literal["baseline", "updatefiles"]

_NAME = re.compile(r"pubmed([0-9]{2})n(?!0000)([0-9]{4})")


class NlmFile(NamedTuple):
    year: int
    """Two digits, as in the name."""
    number: int

    @classmethod
    def named(cls, name: str) -> "NlmFile | None":
        """The file that a name such as `pubmed26n1335` stands for."""
        return cls(int(match[1]), int(match[2])) if (match := _NAME.fullmatch(name)) else None

    def __str__(self) -> str:
        return f"pubmed{self.year:02}n{self.number:04}"


Files = Mapping[NlmFile, Folder]


@dataclass(frozen=True)
class History:
    """What the ledger holds."""

    sent: Files = field(default_factory=dict)
    skipped: frozenset[NlmFile] = frozenset()
    swept: int = -1
    """The year of the last baseline whose sweep was sent."""


class Plan(NamedTuple):
    due: list[NlmFile]
    """Listed files to send, in order."""
    gaps: list[NlmFile]
    """Files that are not listed, though later ones of their year are."""
    sweep: int | None
    """The year of a baseline that is complete, all sent, and not swept yet."""


def make_plan(listed: Files, history: History, *, updates_only: bool = False) -> Plan:
    years = [_Year(year, listed, history) for year in sorted({file.year for file in (*listed, *history.sent)})]
    years = [year for year in years if year.year >= history.swept]
    runs = [year.updates_run() for year in years] if updates_only else [year.run() for year in _followed(years)]
    complete = [year.year for year in years if year.is_sent() and year.year > history.swept and not updates_only]
    return Plan(
        due=[file for due, _ in runs for file in due],
        gaps=[gap for _, gap in runs if gap],
        sweep=max(complete, default=None),
    )


_Run = tuple[list[NlmFile], NlmFile | None]
"""A year's files that can be sent now, and the gap that stops the rest."""


class _Year:
    """One year's numbers. Its baseline starts at 1, and its updates go on from the baseline's last."""

    def __init__(self, year: int, listed: Files, history: History) -> None:
        def numbers(files: Iterable[NlmFile]) -> set[int]:
            return {file.number for file in files if file.year == year}

        def known_in(folder: Folder) -> set[int]:
            return numbers(file for files in (listed, history.sent) for file in files if files[file] == folder)

        self.year, self.listed = year, numbers(listed)
        self.sent, self.skipped = numbers(history.sent), numbers(history.skipped)
        self.baseline, self.updates = known_in("baseline"), known_in("updatefiles")

    def is_whole(self) -> bool:
        """Whether the baseline can be had. No listing says where it ends: only the first update does."""
        last = max(self.baseline, default=0)
        return 0 < last == len(self.baseline) and last + 1 in self.updates

    def is_sent(self) -> bool:
        return self.is_whole() and self.baseline <= self.sent

    def run(self) -> _Run:
        return self._run_from(1, self.listed)

    def updates_run(self) -> _Run:
        """Without a baseline the first number is unknown, so a file that turns up late is sent too."""
        listed = self.listed - self.baseline
        start = max(self.sent - self.baseline, default=min(listed, default=1))
        due, gap = self._run_from(start, listed)
        late = sorted(number for number in listed - self.sent - self.skipped if number < start)
        return [NlmFile(self.year, number) for number in late] + due, gap

    def _run_from(self, number: int, listed: set[int]) -> _Run:
        due, done = [], self.sent | self.skipped
        while number in done or number in listed:
            if number not in done:
                due.append(NlmFile(self.year, number))
            number += 1
        is_gap = any(later > number for later in listed - done)
        return due, NlmFile(self.year, number) if is_gap else None


def _followed(years: list[_Year]) -> list[_Year]:
    """A new baseline ends the loading of an older one when it begins, and the older updates when it is whole."""
    followed: list[_Year] = []
    newer_has_begun = False
    for year in reversed(years):
        if year.is_sent() or not newer_has_begun:
            followed.insert(0, year)
        if year.is_whole():
            break
        newer_has_begun |= 1 in year.baseline
    return followed

"""What a baseline needs of disk and memory. Every estimate comes from these constants, and so does the manual's.

They are extrapolated from 5 million generated abstracts (docs/speed.md) to 41 million records, of which 28 million
have an abstract. Redis peaks at the end of a refresh: 15 GB of articles, and two models of 4 GB. The processes'
memory is an allowance.
"""

from typing import NamedTuple

RECORDS_PER_FILE = 30_000
BASELINE_FILES = 1334
"""In 2026."""

# Bytes for each record.
DISK = {
    "Kafka: records": 500,
    "Kafka: vectors": 2110,
    "Kafka: vectors.search": 2190,
    "Redis's append-only file, while it is rewritten": 1600,
}
_REDIS = 570
MEMORY = {
    "Redis, during a refresh": _REDIS,
    "Kafka, two workers, the refresher and the API": 200,
}


class Needs(NamedTuple):
    disk: int
    memory: int
    redis: int
    """Its part of the memory."""


def needs(files: int, *, is_first: bool) -> Needs:
    """For that many baseline files. A later baseline repeats the articles, so only the records topic grows."""
    records = files * RECORDS_PER_FILE
    if not is_first:
        return Needs(records * DISK["Kafka: records"], 0, 0)
    return Needs(*(records * each for each in (sum(DISK.values()), sum(MEMORY.values()), _REDIS)))


def readable(size: float) -> str:
    return f"{size / 1e6:.0f} MB" if size < 1e9 else f"{size / 1e9:,.{0 if size >= 1e10 else 1}f} GB"

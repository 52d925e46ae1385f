"""Counting a cut again from its articles, and comparing that with what refreshes have added up."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from zstandard import ZstdError

from glassvec.arrays import Array
from glassvec.model.blocks import Block
from glassvec.model.census import Census
from glassvec.model.model import TermModel
from glassvec.model.stored import COMMON_TERMS, block_name
from glassvec.progress import Progress, silent
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Blobs, Job, Plan, kept_group, scratch_group
from glassvec.refresh.matrix import layout_of
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.pipeline import refresh

_RECOUNT = "recount"
_EXAMPLES = 3


class _Overlay:
    """Reads the stored articles, and keeps the recount's own values in a folder: they are as large as the model."""

    def __init__(self, stored: Blobs, folder: Path) -> None:
        self._stored, self._folder = stored, folder

    def get(self, group: str, name: str) -> bytes:
        is_ours = group in (kept_group(_RECOUNT), scratch_group(_RECOUNT))
        return self._file(group, name).read_bytes() if is_ours else self._stored.get(group, name)

    def put(self, group: str, name: str, data: bytes) -> None:
        self._file(group, name).write_bytes(data)

    def drop(self, group: str, names: Collection[str]) -> None:
        for name in names:
            self._file(group, name).unlink()

    def _file(self, group: str, name: str) -> Path:
        return self._folder / xxhash.xxh3_128_hexdigest(f"{group} {name}".encode())


def verify(plan: Plan, blobs: Blobs, model: TermModel, folder: Path, progress: Progress = silent) -> list[str]:
    """What differs between a generation and a count from nothing. `folder` is an empty one to work in."""
    stored, overlay = Job(plan, blobs), _Overlay(blobs, folder)
    overlay.put(kept_group(_RECOUNT), "cut", blobs.get(kept_group(plan.generation), "cut"))
    settings = replace(plan.settings, synonyms=False)  # They are scored afresh in every refresh.
    recount = Job(replace(plan, generation=_RECOUNT, base=None, settings=settings), overlay)
    expected = refresh(recount, thread_runner(recount, progress), Registry(model.vocabulary.ids)).model

    terms = max(expected.vocabulary.terms, model.vocabulary.terms, key=len)
    problems = _differing("word counts", *(_census_rows(job) for job in (stored, recount)))
    problems += _differing("vectors", *(_vector_rows(one) for one in (model, expected)))
    problems += _differing("mentions", *(_mention_rows(one) for one in (model, expected)))
    if not np.array_equal(stored.kept(COMMON_TERMS)["keys"], recount.kept(COMMON_TERMS)["keys"]):
        problems.append("the lists of common terms differ")
    for matrix in ["basic"] if plan.settings.basic else ["basic", "full"]:
        frequencies = (_named(terms, layout_of(job, matrix).frequencies.tolist()) for job in (stored, recount))
        problems += _differing(f"{matrix} frequencies", *frequencies)
        counters = [_named(terms, list(_counter_rows(job, matrix, problems.append))) for job in (stored, recount)]
        problems += _differing(f"{matrix} counters", *counters)
    return problems


def _census_rows(job: Job) -> dict[str, Any]:
    census = Census.from_arrays(job.kept("census"))
    return dict(zip(census.strings, map(bytes, np.ascontiguousarray(census.counts)), strict=True))


def _vector_rows(model: TermModel) -> dict[str, Any]:
    return _named(model.vocabulary.terms, _row_digests(*model.vectors))


def _mention_rows(model: TermModel) -> dict[str, Any]:
    return {term: model.mentions[number].tobytes() for term, number in model.vocabulary.ids.items()}


def _counter_rows(job: Job, matrix: str, report: Callable[[str], None]) -> Iterator[int]:
    for ranges in layout_of(job, matrix).tasks:
        for first, end in ranges:
            try:
                block = Block.from_arrays(job.kept(block_name(matrix, first)))
            except ZstdError as error:
                report(f"the block of the {matrix} counters that starts at row {first} is damaged ({error})")
                block = Block.empty(first)
            yield from _row_digests(*block.rows(first, end)[1:])


def _row_digests(starts: Array, columns: Array, values: Array) -> list[int]:
    """0 for an empty row."""
    entries = np.stack([columns, values.astype(np.uint32)], axis=1)
    rows = zip(starts.tolist(), starts[1:].tolist(), strict=False)
    return [xxhash.xxh3_64_intdigest(entries[first:end].data) if end > first else 0 for first, end in rows]


def _named(terms: list[str], values: list[int]) -> dict[str, Any]:
    return {term or f"id {n}": value for n, (term, value) in enumerate(zip_longest(terms, values)) if value}


def _differing(what: str, stored: dict[str, Any], expected: dict[str, Any]) -> list[str]:
    wrong = sorted(term for term in stored.keys() | expected.keys() if stored.get(term) != expected.get(term))
    return [f"the {what} of {len(wrong):,} terms differ, such as {', '.join(wrong[:_EXAMPLES])}"] if wrong else []

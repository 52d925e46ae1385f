"""The steps from a vocabulary to term vectors. They run twice: for the basic model, then for the full one."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from glassvec.arrays import Array, Arrays, from_lines, pack, padded, unpack
from glassvec.model import bins
from glassvec.model.blocks import Block, block_edges
from glassvec.model.counters import ChangedRows, Changes
from glassvec.model.differences import Differences
from glassvec.model.stored import block_name, vectors_name
from glassvec.model.term_vectors import stored_vectors, term_vectors
from glassvec.model.vectors import Ranker, Vectors
from glassvec.model.vocabulary import Vocabulary
from glassvec.refresh.job import TASKS, Job, Runner, batches, step
from glassvec.text.lexicon import meanings_of

_ROUND_IDS = 50_000_000
"""Changes are folded in rounds of this many term ids, which bounds a task's memory."""
_TASK_BLOCKS = 128


@dataclass(frozen=True)
class Layout:
    frequencies: Array
    edges: list[int]
    """The first row of each block."""

    @classmethod
    def from_arrays(cls, arrays: Arrays | None) -> "Layout":
        return cls(arrays["frequencies"], arrays["edges"].tolist()) if arrays else cls(np.zeros(0, np.int64), [])

    def to_arrays(self) -> Arrays:
        return {"frequencies": self.frequencies, "edges": np.array(self.edges), "pieces": np.array(len(self.tasks))}

    @property
    def tasks(self) -> list[list[tuple[int, int]]]:
        """For each task, the row ranges of its blocks."""
        ranges = list(pairwise([*self.edges, len(self.frequencies)]))
        return batches(ranges, [1] * len(ranges), min(-(-len(ranges) // TASKS), _TASK_BLOCKS))


@dataclass(frozen=True)
class Matrix:
    """What the counters of one model came to."""

    frequencies: Array
    vectors: Vectors
    strong_pairs: Array
    pairs: int
    changed_articles: int


def update_matrix(job: Job, run: Runner, model: str, vocabulary: Vocabulary) -> Matrix:
    job.keep(f"{model}/vocabulary", {"terms": from_lines(vocabulary.terms)})
    before = Layout.from_arrays(job.inherited(f"{model}/layout"))
    frequencies, sizes, changed = padded(before.frequencies, len(vocabulary)), [], 0
    for result in run(find_changes, len(job.shards), model):
        frequencies += result["frequencies"]
        sizes.append(int(result["ids"]))
        changed += int(result["articles"])
    layout = Layout(frequencies, block_edges(frequencies, before.edges))
    job.keep(f"{model}/layout", layout.to_arrays())
    job.note(f"{model}/changes", {"sizes": np.array(sizes, np.int64)})

    histogram = bins.empty_histogram()
    for result in run(fold_counters, len(layout.tasks), model):
        histogram += result["histogram"]
    job.forget(f"{model}/changes/{shard}" for shard in range(len(sizes)))
    expected = bins.expected_counts(histogram, job.settings.bin_size, smooth=job.settings.preset != "paper")
    job.keep(f"{model}/expected", {"expected": expected})

    strong = np.concatenate([result["strong"] for result in run(rank_terms, len(layout.tasks), model)])
    return Matrix(frequencies, stored_vectors(job.kept, model), strong, int(histogram[:, 0].sum()), changed)


def layout_of(job: Job, model: str) -> Layout:
    return job.once(("layout", model), lambda: Layout.from_arrays(job.kept(f"{model}/layout")))


@step
def find_changes(job: Job, shard: int, model: str) -> Arrays:
    old, new = job.vocabulary(model, inherited=True), job.vocabulary(model)
    # With no earlier model every article is new, whatever its terms.
    differences = job.plan.base and job.once(
        ("differences", model), lambda: Differences(old.ids.keys() ^ new.ids.keys())
    )
    parts = []
    for articles in job.articles(shard, only_changed=not differences):
        texts = articles.segment.texts
        meanings = meanings_of(texts, job.settings.stopwords)
        unchanged = articles.before & articles.now
        if differences:
            unchanged &= ~differences.concern(texts, meanings)
        was = old.match(texts, meanings, articles.before & ~unchanged)
        parts.append(Changes.between(was, new.match(texts, meanings, articles.now & ~unchanged), len(new)))
    changes = Changes.concatenate(parts)
    job.note(f"{model}/changes/{shard}", changes.to_arrays())
    return {
        "frequencies": changes.frequencies(len(new)),
        "ids": np.array(len(changes.ids)),
        "articles": np.array(len(changes.sizes) // 3),
    }


@step
def fold_counters(job: Job, task: int, model: str) -> Arrays:
    """Write this refresh's blocks from the previous ones. Those stay, so a repeat changes nothing."""
    layout = layout_of(job, model)
    ranges = layout.tasks[task]
    blocks = _inherited_blocks(job, model, ranges)
    for index, load in enumerate(_rounds(job, model)):
        blocks = _set_aside(blocks) if index else blocks
        blocks = map(ChangedRows(load(), ranges[0][0], ranges[-1][1], len(layout.frequencies)).fold, blocks)
    histogram = bins.empty_histogram()
    for block in blocks:
        bins.add_to_histogram(histogram, block, layout.frequencies)
        job.keep(block_name(model, block.first), block.to_arrays())
    return {"histogram": histogram}


def _inherited_blocks(job: Job, model: str, ranges: list[tuple[int, int]]) -> Iterator[Block]:
    edges = Layout.from_arrays(job.inherited(f"{model}/layout")).edges or [0]
    block = None
    for first, end in ranges:
        edge = edges[bisect_right(edges, first) - 1]
        if block is None or block.first != edge:
            arrays = job.inherited(block_name(model, edge))
            block = Block.from_arrays(arrays) if arrays else Block.empty(edge)
        yield block.rows(first, end)


def _set_aside(blocks: Iterator[Block]) -> Iterator[Block]:
    """Finish a round now, and hold its blocks packed until the next one asks for them."""
    packed = deque(pack(block.to_arrays()) for block in blocks)
    return (Block.from_arrays(unpack(packed.popleft())) for _ in range(len(packed)))


def _rounds(job: Job, model: str) -> list[Callable[[], Changes]]:
    sizes = job.noted(f"{model}/changes")["sizes"].tolist()
    rounds = batches(range(len(sizes)), sizes, _ROUND_IDS)

    def load(shards: list[int]) -> Changes:
        return Changes.concatenate([Changes.from_arrays(job.noted(f"{model}/changes/{n}")) for n in shards])

    if len(rounds) == 1:
        return [lambda: job.once(("changes", model), partial(load, rounds[0]))]
    return [partial(load, shards) for shards in rounds]


@step
def rank_terms(job: Job, task: int, model: str) -> Arrays:
    layout, expected = layout_of(job, model), job.kept(f"{model}/expected")["expected"]
    ranker = Ranker(job.vocabulary(model).alphabetical, job.settings.dimensions)
    blocks = (Block.from_arrays(job.kept(block_name(model, first))) for first, _ in layout.tasks[task])
    vectors, strong = zip(*(term_vectors(b, layout.frequencies, expected, ranker) for b in blocks), strict=True)
    job.keep(vectors_name(model, task), Vectors.concatenate(vectors)._asdict())
    return {"strong": np.concatenate(strong)}

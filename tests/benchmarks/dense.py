"""Time the counter steps of a refresh on counters as dense as all of PubMed would make them.

    python -m tests.benchmarks.dense MODEL [--every N]

A pair's count is drawn from a Poisson law with mean c * dfA * dfB / articles, where c gives MODEL its own number of
pairs. The frequencies are MODEL's, scaled up and continued by their power law. A week's articles are folded in.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from glassvec import Model
from glassvec.arrays import from_lines, starts_of
from glassvec.model import bins
from glassvec.model.blocks import Block, block_edges
from glassvec.model.counters import Changes
from glassvec.model.settings import ModelSettings
from glassvec.model.stored import block_name
from glassvec.parallel import in_threads
from glassvec.refresh.job import Job, Plan
from glassvec.refresh.matrix import Layout, fold_counters, layout_of, rank_terms
from glassvec.refresh.memory import LocalBlobs

TERMS, ABSTRACTS, WEEK = 100_000, 28_000_000, 30_000
RNG = np.random.default_rng(0)


def pairs_expected(frequencies, articles, clustering):
    some = frequencies[25::50].astype(float)
    return -np.expm1(-clustering * np.outer(some, some) / articles).mean() * len(frequencies) ** 2 / 2


def grown(frequencies, articles):
    ranks = np.arange(1, TERMS + 1)
    known = min(len(frequencies) // 2, TERMS)  # The floor distorts the rest.
    slope = np.log2(frequencies[known] / frequencies[known // 2])
    tail = frequencies[known] * (ranks[known:] / known) ** slope
    return (np.concatenate([frequencies[:known], tail]) * ABSTRACTS / articles).astype(np.int64)


def drawn_block(first, end, frequencies, clustering):
    counts = RNG.poisson(np.outer(frequencies[first:end], frequencies * clustering / ABSTRACTS))
    counts[np.arange(end - first), np.arange(first, end)] = 0
    rows, columns = np.nonzero(counts)
    starts = starts_of(np.bincount(rows, minlength=end - first))
    return Block(first, starts, columns.astype(np.uint32), counts[rows, columns].astype(np.int32))


def week(frequencies):
    length = round(frequencies.sum() / ABSTRACTS)
    articles = list(map(np.unique, RNG.choice(TERMS, (WEEK, length), p=frequencies / frequencies.sum())))
    sizes = np.array([(0, 0, len(ids)) for ids in articles], np.uint32)
    return Changes(sizes.ravel(), np.concatenate(articles).astype(np.uint32))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--every", type=int, default=1, help="do every Nth task, and scale the results up")
    options = parser.parse_args()
    stored = Model.load(options.model).stored
    real, articles = -np.sort(-stored.model.frequencies[stored.model.frequencies > 0]), stored.model.articles
    clustering = brentq(lambda c: pairs_expected(real, articles, c) - stored.summary["pairs"], 0.01, 10)
    frequencies, blobs = grown(real, articles), LocalBlobs()
    before = Job(Plan("before", None, 1, "", ModelSettings(), ABSTRACTS, []), blobs)
    job = Job(Plan("after", "before", 2, "", ModelSettings(), ABSTRACTS, []), blobs)
    for one in (before, job):
        one.keep("full/layout", Layout(frequencies, block_edges(frequencies, [])).to_arrays())
    job.keep("full/vocabulary", {"terms": from_lines(map(str, range(TERMS)))})
    changes = week(frequencies)
    job.note("full/changes/0", changes.to_arrays())
    job.note("full/changes", {"sizes": np.array([len(changes.ids)])})

    tasks = layout_of(job, "full").tasks
    chosen = range(options.every // 2, len(tasks), options.every)
    scale, entries, size = len(tasks) / len(chosen), 0, 0
    for first, end in (rows for task in chosen for rows in tasks[task]):
        block = drawn_block(first, end, frequencies, clustering)
        before.keep(block_name("full", first), block.to_arrays())
        entries, size = entries + len(block.counts), size + len(before.packed(block_name("full", first)))
    print(f"c = {clustering:.2f}: {2 * pairs_expected(frequencies, ABSTRACTS, clustering) / 1e9:.2f} billion entries.")
    print(f"{len(chosen)} of {len(tasks)} tasks, with {entries / 1e9:.2f} billion at {size / entries:.2f} bytes each.")

    def timed(step):
        started, cpu = time.perf_counter(), time.process_time()
        results = list(in_threads(lambda task: step(job, task, "full"), chosen))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        print(f"{step.__name__}: {seconds:.1f} s, {cpu:.1f} CPU-s. All tasks: {cpu * scale:.0f} CPU-s.")
        return results

    histogram = sum(result["histogram"] for result in timed(fold_counters))
    job.keep("full/expected", {"expected": bins.expected_counts(histogram, job.settings.bin_size, smooth=True)})
    timed(rank_terms)


if __name__ == "__main__":
    main()

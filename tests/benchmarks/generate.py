"""More articles than a corpus has, whose words and pairs grow as they do in real text.

    python -m tests.benchmarks.generate FILE... --articles 1700000 --out DIR

An article starts as a real one. Some of its sentences come from articles that share a rare word with it, which makes
new pairs, and some of its words from those articles, which makes new phrases. A word that is in n real articles gives
way to an unseen one with probability d / n. Unseen words follow a power law, so the vocabulary obeys Heaps' law.
"""

import argparse
import re
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import orjson
import zstandard

from glassvec.arrays import indexes_of, starts_of
from glassvec.records.files import find_files, read_records

DISCOUNT, UNSEEN = 0.55, 1.64
BORROWED_SENTENCES, BORROWED_WORDS = 0.25, 0.1
"""With these, 4,000 articles grown to 40,000 have 1.02 times the pairs and 1.22 times the terms of 40,000 real ones."""
FILE_ARTICLES = 30_000
_TOKEN = re.compile(r"(\w+)(\W*)")
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprtvxz" for vowel in "aeio"]
_BATCH = 2000


def spans(starts, chosen):
    """The places in the chosen runs, and each run's size."""
    sizes = starts[chosen + 1] - starts[chosen]
    return indexes_of(starts[chosen], sizes), sizes


class Generator:
    def __init__(self, records, seed=0):
        self.rng = np.random.default_rng(seed)
        words, gaps, tokens, sizes = {}, {}, [], []
        for record in records:
            title, abstract = _TOKEN.findall(record.title), _TOKEN.findall(f"{record.abstract} ")
            if title and abstract:
                found = [(words.setdefault(w, len(words)), gaps.setdefault(g, len(gaps))) for w, g in title + abstract]
                tokens.append(np.array(found, np.int32))
                sizes.append((len(title), len(abstract)))
        self.tokens, self.gaps = np.concatenate(tokens).T
        self.word_texts = np.array(list(words), object)
        self.gap_texts = np.array(list(gaps), object)
        bounds = starts_of(np.ravel(sizes))
        self.articles = bounds[::2]

        is_start = np.append(True, np.array([gap.endswith(". ") for gap in gaps])[self.gaps])
        is_start[bounds[:-1]] = is_start[bounds[1::2]] = is_start[-1] = True
        for first, end in bounds[:-1].reshape(-1, 2).tolist():
            is_start[first + 1 : end] = False  # A title is one sentence.
        self.sentences = np.flatnonzero(is_start)
        self.first_sentences = np.searchsorted(self.sentences, self.articles)

        lower = {}
        self.stems = np.array([lower.setdefault(word.lower(), len(lower)) for word in words], np.int64)
        owners = np.repeat(np.arange(len(sizes)), np.diff(self.articles))
        stems, self.holders = np.divmod(np.unique(self.stems[self.tokens] << 32 | owners), 1 << 32)
        frequencies = np.bincount(stems)
        self.holder_starts, self.frequencies = starts_of(frequencies), frequencies[self.stems]
        self.is_content = (self.frequencies < len(sizes) / 20) & np.array([not word.isdigit() for word in words])
        self.unseen = UNSEEN * np.count_nonzero(frequencies == 1)

    def batch(self, size):
        rng = self.rng
        parents = rng.integers(len(self.articles) - 1, size=size)
        sentences, counts = spans(self.first_sentences, parents)
        borrowed = rng.random(len(sentences)) < BORROWED_SENTENCES
        borrowed[starts_of(counts)[:-1]] = False
        lenders = self.near(np.repeat(parents, counts)[borrowed])
        sentences[borrowed] = rng.integers(self.first_sentences[lenders] + 1, self.first_sentences[lenders + 1])
        places, lengths = spans(self.sentences, sentences)
        owners, words = np.repeat(np.repeat(np.arange(size), counts), lengths), self.tokens[places]

        swapped = np.flatnonzero(self.is_content[words] & (rng.random(len(words)) < BORROWED_WORDS))
        others = self.words_of(self.near(parents[owners[swapped]]))
        words[swapped] = np.where(self.is_content[others], others, words[swapped])

        # All uses of a word in an article go the same way.
        _, firsts, uses = np.unique(self.stems[words] * size + owners, return_index=True, return_inverse=True)
        is_new = self.is_content[words[firsts]] & (rng.random(len(firsts)) < DISCOUNT / self.frequencies[words[firsts]])
        names = np.empty(len(firsts), object)
        names[is_new] = list(map(coined, (self.unseen * rng.pareto(1 / DISCOUNT - 1, is_new.sum())).tolist()))
        texts = np.where(is_new[uses], names[uses], self.word_texts[words])

        pieces = np.stack([texts, self.gap_texts[self.gaps[places]]], axis=1).ravel().tolist()
        ends = 2 * starts_of(lengths)
        for first, last in pairwise(starts_of(counts).tolist()):
            yield "".join(pieces[ends[first] : ends[first + 1]]), "".join(pieces[ends[first + 1] : ends[last]])

    def words_of(self, articles):
        return self.tokens[self.rng.integers(self.articles[articles], self.articles[articles + 1])]

    def near(self, articles):
        """For each, an article that holds the rarest of a few of its words."""
        words = np.stack([self.words_of(articles) for _ in range(6)])
        rarity = np.where(self.frequencies[words] > 2, self.frequencies[words], len(self.articles))
        stems = self.stems[np.take_along_axis(words, rarity.argmin(axis=0)[None], 0)[0]]
        return self.holders[self.rng.integers(self.holder_starts[stems], self.holder_starts[stems + 1])]


def coined(rank):
    number, word = int(min(rank, 1e15)) + len(_SYLLABLES) ** 2, "l"
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word = _SYLLABLES[digit] + word
    return word


def write(generator, articles, folder):
    folder.mkdir(parents=True, exist_ok=True)
    pmids = count(1)
    for number, first in enumerate(range(0, articles, FILE_ARTICLES)):
        end = min(first + FILE_ARTICLES, articles)
        with zstandard.open(folder / f"part-{number:04}.jsonl.zst", "wb", zstandard.ZstdCompressor(1)) as file:
            for start in range(first, end, _BATCH):
                texts = generator.batch(min(_BATCH, end - start))
                lines = ({"pmid": next(pmids), "title": t.strip(), "abstract": a.strip()} for t, a in texts)
                file.write(b"".join(orjson.dumps(line) + b"\n" for line in lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--articles", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    real = (record for file in find_files(options.files) for record in read_records(file))
    write(Generator(real), options.articles, options.out)

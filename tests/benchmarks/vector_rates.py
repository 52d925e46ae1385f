"""Implicit vectors per CPU-second, on one thread, as JSON. Loading, training and a first small batch are not timed.

    python -m tests.benchmarks.vector_rates MODEL FILE...

glassvec and MiniLM start from text that the process has not seen. gensim is handed words, tokenized for nothing.
"""

import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from glassvec.batch import Corpus
from glassvec.embedding import vectors_of
from glassvec.evaluation.minilm import MiniLM, download
from glassvec.model import folder
from glassvec.progress import silent
from glassvec.records.files import read_records
from glassvec.refresh.job import batches
from glassvec.segments import MIN_WORDS, SEGMENT_ROWS
from glassvec.text.texts import tokenize
from glassvec.training.doc2vec import train_doc2vec
from glassvec.training.sentences import Sentences
from glassvec.training.settings import ParagraphTraining

WARM_UP = 20


def rate(embed, articles):
    embed(articles[:WARM_UP])
    started = time.process_time()
    embed(articles[WARM_UP:])
    return len(articles[WARM_UP:]) / (time.process_time() - started)


def spread(records, size):
    return records[:: max(len(records) // size, 1)]


def of_glassvec(model, records):
    def embed(some):
        for batch in batches(some, [1] * len(some), SEGMENT_ROWS):
            vectors_of(model, tokenize((r.title, r.abstract) for r in batch), np.ones(len(batch), bool))

    return rate(embed, records)


def of_doc2vec(records):
    """With the settings of `glassvec train pvtopic`."""
    training = ParagraphTraining()
    sentences = Sentences(Corpus([spread(records, 4000)]), training.min_count)
    model = train_doc2vec(sentences, training, silent)
    return rate(lambda some: list(map(model.infer_vector, some)), list(sentences.spelled(lambda _: None)))


def of_minilm(records):
    with tempfile.TemporaryDirectory() as cache:
        network = MiniLM(download(), Path(cache), threads=1)
        return rate(network.embed, [f"{record.title} {record.abstract}" for record in spread(records, 200)])


def main(model_folder, *files):
    model = folder.load(model_folder).model
    records = [r for r in chain.from_iterable(map(read_records, files)) if len(r.abstract.split()) >= MIN_WORDS]
    with threadpool_limits(1):
        ours = of_glassvec(model, records)
        peers = {"gensim's Doc2Vec": of_doc2vec(records), "all-MiniLM-L6-v2": of_minilm(records)}
    print(orjson.dumps({"glassvec": ours, "peers": peers}).decode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Training the pvtopic model, by gensim: paragraph vectors that predict their article's words (PV-DBOW)."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from glassvec.progress import Progress
from glassvec.training.pvtopic import FIRST_RATE, LAST_RATE, NEGATIVE, SAMPLE, PvTopic
from glassvec.training.sentences import Passes, Sentences
from glassvec.training.settings import ParagraphTraining


def train_doc2vec(sentences: Sentences, training: ParagraphTraining, progress: Progress) -> Doc2Vec:
    model = Doc2Vec(
        dm=0,
        negative=NEGATIVE,
        sample=SAMPLE,
        alpha=FIRST_RATE,
        min_alpha=LAST_RATE,
        vector_size=training.dimensions,
        min_count=training.min_count,
        workers=training.threads,
    )
    model.dv.index_to_key = list(range(len(sentences)))
    model.build_vocab_from_freq(sentences.counts)
    with progress("train", len(sentences) * training.epochs) as advance:

        def documents() -> Iterator[TaggedDocument]:
            return map(TaggedDocument, sentences.spelled(advance), zip(count()))

        model.train(Passes(documents), total_examples=len(sentences), epochs=training.epochs)
    return model


def train_pvtopic(sentences: Sentences, training: ParagraphTraining, progress: Progress) -> PvTopic:
    model = train_doc2vec(sentences, training, progress)
    words = model.wv.index_to_key
    return PvTopic(
        words, np.array([sentences.counts[word] for word in words], np.int64), model.syn1neg, training.epochs
    )

"""What the metrics say of a batch of records."""

import time

import numpy as np

from glassvec.model.model import TermModel
from glassvec.model.vocabulary import FIRST_WORD
from glassvec.segments import Segment
from glassvec.store.articles import Sent
from glassvec.text.lexicon import meanings_of
from glassvec.text.words import WORD
from glassvec_services import metrics
from glassvec_services.worker.batch import Batch


def observe_delays(batch: Batch, segment: Segment, sent: Sent) -> None:
    """Once for each record that got a vector of any kind. A producer's clock may be ahead, or give no time."""
    now = time.time()
    for offset in segment.offsets[np.any([numbers > 0 for numbers in sent.values()], axis=0)].ravel().tolist():
        if (milliseconds := batch.timestamps[offset]) > 0:
            metrics.FEED_TO_VECTOR.observe(max(now - milliseconds / 1000, 0))


def count_words(batch: Batch, segment: Segment, model: TermModel) -> None:
    """Of the articles that are new, not revised."""
    texts, is_new = segment.texts, ~np.isin(segment.pmids, list(batch.known))
    uses = np.bincount(texts.tokens[np.repeat(is_new, np.diff(texts.spans[::2]))], minlength=len(texts.forms))
    meanings = meanings_of(texts, model.settings.stopwords)
    is_word = meanings.flags & WORD > 0
    metrics.WORD_TOKENS.inc(int(uses[is_word].sum()))
    metrics.UNKNOWN_WORD_TOKENS.inc(int(uses[is_word & (model.vocabulary.units(meanings) < FIRST_WORD)].sum()))

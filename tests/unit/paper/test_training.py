"""Training word vectors."""

import numpy as np
import pytest
from scipy.sparse import coo_array

from glassvec.batch import Corpus
from glassvec.errors import GlassvecError
from glassvec.progress import silent
from glassvec.records.record import Record
from glassvec.training import glove, skip_gram
from glassvec.training.output import replacing
from glassvec.training.sentences import Sentences
from glassvec.training.settings import Training


def test_sentences_are_the_live_articles_with_their_plurals():
    records = [
        Record(1, "Superseded", "Superseded tumors."),
        Record(2, "Deleted", "Deleted tumors."),
        Record(1, "Tumors in 12 mice", "The tumor, AIDS and IL-2; rarity."),
        Record(2, deleted=True),
        Record(3, "", "mice: IL-2, AIDS, tumor, tumors, tumors"),
    ]
    sentences = Sentences(Corpus([records]), min_count=2)
    assert list(sentences.spelled(lambda _: None)) == [
        ["tumors", "mice", "tumor", "AIDS", "il-2"],
        ["mice", "il-2", "AIDS", "tumor", "tumors", "tumors"],
    ]
    assert sentences.counts == {"tumors": 3, "mice": 2, "tumor": 2, "AIDS": 2, "il-2": 2}


def test_glove_counts_by_distance_within_an_article():
    records = [Record(1, "", "lung heart liver kidney"), Record(2, "", "kidney lung lung")]
    sentences = Sentences(Corpus([records]), min_count=1)
    places = [list(sentences.counts).index(word) for word in ("lung", "heart", "liver", "kidney")]
    assert glove.nearness(sentences, window=2).toarray()[np.ix_(places, places)].tolist() == [
        [2, 1, 0.5, 1.5],
        [1, 0, 1, 0.5],
        [0.5, 1, 0, 1],
        [1.5, 0.5, 1, 0],
    ]


def test_glove_fits_the_logarithms_of_the_counts():
    factors = np.random.default_rng(0).normal(scale=0.5, size=(20, 3))
    logarithms = 6 + factors @ factors.T
    words, contexts = glove.fit(coo_array(np.exp(logarithms, dtype=np.float32)), Training(epochs=1500, dimensions=8))
    fitted = words[:, :-1] @ contexts[:, :-1].T + words[:, -1:] + contexts[:, -1]
    assert np.abs(fitted - logarithms).max() < 0.05


@pytest.mark.parametrize("train", [skip_gram.word2vec, skip_gram.fasttext, glove.glove])
def test_words_of_one_subject_end_up_near_and_training_repeats(train):
    random = np.random.default_rng(0)
    subjects = np.array(["".join(random.choice(list("bcdfghjklm"), 8)) for _ in range(200)]).reshape(10, 20)
    # Some words stray, as GloVe learns nothing about two words that never meet.
    texts = ([*random.choice(subjects[n % 10], 16), *random.choice(subjects.ravel(), 4)] for n in range(1000))
    records = [Record(pmid, "", " ".join(random.permutation(words))) for pmid, words in enumerate(texts, 1)]
    sentences, training = (
        Sentences(Corpus([records]), 5),
        Training(epochs=12, dimensions=16),
    )
    vectors = train(sentences, training, silent)
    assert np.array_equal(vectors, train(sentences, training, silent))

    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(units @ units.T)[:, -2]
    subject = np.array([np.argwhere(subjects == word)[0, 0] for word in sentences.counts])
    assert np.mean(subject[nearest] == subject) > 0.95


def test_a_failure_leaves_the_earlier_file(tmp_path):
    (tmp_path / "vectors").write_text("earlier")
    with pytest.raises(GlassvecError, match="No word occurs 5 times"), replacing(tmp_path / "vectors"):
        Sentences(Corpus([[Record(1, "Rare", "words")]]), 5)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]

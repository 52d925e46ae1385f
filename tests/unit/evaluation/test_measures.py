"""The statistics, tasks and baselines against SciPy, scikit-learn and plain loops."""

import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, roc_auc_score

from glassvec.errors import InputError
from glassvec.evaluation import minilm, retrieval, statistics
from glassvec.evaluation.methods import K1, B, Keywords
from glassvec.evaluation.retrieval import Embedded
from glassvec.records.record import Record


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), st.integers(0, 3)), min_size=1, max_size=20))
def test_counts_stand_for_repeated_items(items):
    scores, labels, counts = np.array(items).T
    repeated, answers = scores.repeat(counts), labels.repeat(counts)
    expected = dict.fromkeys([statistics.spearman, statistics.area_under_roc, statistics.ratio_of_means], np.nan)
    if len(set(answers)) == 2:
        expected[statistics.area_under_roc] = roc_auc_score(answers, repeated)
        if len(set(repeated)) > 1:
            expected[statistics.spearman] = stats.spearmanr(repeated, answers).statistic
        if below := repeated[answers == 0].mean():
            expected[statistics.ratio_of_means] = repeated[answers == 1].mean() / below
    for statistic, value in expected.items():
        assert statistic(scores, labels, counts[None])[0] == pytest.approx(value, nan_ok=True)


def test_differences_are_paired_and_folds_find_a_real_one():
    truth, noise, more = np.random.default_rng(0).normal(size=(3, 200))
    methods = {"good": truth + noise, "nearly": truth + 1.1 * noise, "chance": more}
    estimates = statistics.Estimates.of(statistics.spearman, methods, truth, 200)
    assert estimates.interval("nearly").high > estimates.interval("good").mean
    assert estimates.lead("good", "nearly").low > 0
    assert statistics.fold_test(methods["good"], more, truth) < 0.01 < statistics.fold_test(more, more, truth)
    assert statistics.t_test(truth, noise[:50]) == pytest.approx(stats.ttest_ind(truth, noise[:50]).pvalue)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_tasks_score_as_defined_in_blocks_of_any_size(monkeypatch, form):
    monkeypatch.setattr(retrieval, "_CELLS", 100)
    random = np.random.default_rng(1)
    queries, documents = random.random((2, 30, 4))
    rows, scores, articles = Embedded(form(queries), form(documents)), queries @ documents.T, [None] * 30

    pool = {place: place % 3 > 0 for place in range(29, 4, -1)}
    precisions = [
        average_precision_score([pool[n] for n in pool if n != query], [scores[query, n] for n in pool if n != query])
        for query in pool
        if pool[query]
    ]
    assert retrieval.topic_task("", articles, [pool]).score(rows) == pytest.approx([np.mean(precisions)])

    task = retrieval.pair_task("", "", articles, np.array([[3, 7]]), np.ones(1), statistics.mean)
    assert task.score(rows) == pytest.approx([(scores[3, 7] + scores[7, 3]) / 2])

    headings = [frozenset(random.choice(list("abcdefghij"), 4)) for _ in articles]
    weighted = TfidfVectorizer(analyzer=list).fit_transform(headings).toarray()
    nearest = [[n for n in np.argsort(-scores[query]) if n != query][:10] for query in range(30)]
    expected = [(weighted[others] @ own).mean() for own, others in zip(weighted, nearest, strict=True)]
    assert retrieval.heading_task(articles, headings).score(rows) == pytest.approx(expected)


def test_the_keyword_baselines():
    articles = [Record(1, "Lung cancer", "The lungs were treated."), Record(2, "Treating pain", "Lung."), Record(3)]
    keywords = Keywords(frozenset({"the", "were"}), {"treated": 3, "treating": 4, "pain": 1}, 10)
    words = ["lung cancer lung cancer lung treated", "treating pain treating pain lung", ""]
    expected, found = TfidfVectorizer(sublinear_tf=True).fit_transform(words), keywords.plain_tf_idf(articles).queries
    assert (found @ found.T).toarray() == pytest.approx((expected @ expected.T).toarray())

    query, document = Counter(lung=3, cancer=2, treat=1), Counter(treat=2, pain=2, lung=1)
    damping = K1 * (1 - B + B * 5 / (11 / 3))
    score = sum(
        query[stem] / 6 * math.log(14 / (held + 0.5)) * document[stem] * (K1 + 1) / (document[stem] + damping)
        for stem, held in {"lung": 2, "treat": 2 + 7}.items()
    )
    queries, documents = keywords.bm25(articles)
    assert (queries @ documents.T)[0, 1] == pytest.approx(score)


def test_minilm_pools_truncates_and_embeds_each_text_once_for_each_model(tmp_path, monkeypatch):
    """The tokenizer is real. The network is a stand-in that gives each token a dimension."""
    seen = []

    def run(_, inputs):
        seen.extend(map(len, inputs["input_ids"]))
        return [np.eye(3, dtype=np.float32)[inputs["input_ids"]]]

    monkeypatch.setattr(minilm.onnxruntime, "InferenceSession", lambda *_: SimpleNamespace(run=run))
    with pytest.raises(InputError, match=r"model\.onnx"):
        minilm.MiniLM(tmp_path, tmp_path / "cache")
    model = {"type": "WordLevel", "vocab": {"a": 0, "b": 1, "c": 2}, "unk_token": "c"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    (tmp_path / "tokenizer.json").write_bytes(orjson.dumps(tokenizer))
    (tmp_path / "onnx").mkdir()

    def embed(network, *texts):
        (tmp_path / "onnx" / "model.onnx").write_text(network)
        return minilm.MiniLM(tmp_path, tmp_path / "cache").embed(texts)

    expected = np.array([[0.6, 0.8, 0], [0, 0, 1], [0.6, 0.8, 0]])
    assert embed("one", "a a a b b b b", "c " * 256 + "a", "a a a b b b b") == pytest.approx(expected)
    assert embed("one", "b", "a a a b b b b") == pytest.approx(np.array([[0, 1, 0], expected[0]]))
    embed("other", "b")
    assert seen == [7, 256, 1, 1]

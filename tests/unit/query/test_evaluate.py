"""`evaluate terms` and `evaluate articles` on a small model, and the files that they read."""

import re
from itertools import combinations

import numpy as np
import orjson
import pytest
from scipy.stats import spearmanr

from glassvec.errors import InputError
from glassvec.evaluation import gold
from glassvec.records.codec import encode
from glassvec.training.pvtopic import PvTopic
from tests.support.corpora import make_records
from tests.unit.test_commands import run  # noqa: F401

# ruff: noqa: F811


def write(file, header, rows):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join("\t".join(map(str, row)) + "\n" for row in [header, *rows]))
    return file


def test_terms(run, small, tmp_path):
    words = [term.term for term in small.model.complete("", 9, basic=True)]
    rows = [(*pair, small.model.score(*pair, "direct")) for pair in combinations(words, 2)]
    write(tmp_path / "gold" / "judged.tsv", gold.TERMS, [*rows, ("unheard", words[0], 1), (*words[:2], "")])
    few = write(tmp_path / "gold" / "few.tsv", gold.TERMS, rows[:5])
    write(tmp_path / "gold" / "other.tsv", ["term1", "term2", "kind"], [["abstract", "summary", "synonym"]])
    (tmp_path / "words.vec").write_text("".join(f"{word} 1 {n}\n" for n, word in enumerate(words[1:])))
    options = "--model", small.path, "--draws", 20, "--word-vectors", tmp_path / "words.vec"
    with (pvtopic := tmp_path / "pvtopic.npz").open("wb") as file:
        PvTopic(words[1:], np.ones(8, int), np.eye(8, dtype=np.float32), 1).save(file)
    out = run("evaluate", "terms", tmp_path / "gold", *options, "--pvtopic", pvtopic, "--plots", tmp_path / "plots")
    network = spearmanr([small.model.score(*row[:2]) for row in rows], [row[2] for row in rows]).statistic
    assert "| judged | 28 of 37 |" in out and "| direct | 36 | 1.000 (1.000 to 1.000) |" in out
    assert f"| network | 36 | {network:.3f} (" in out and "| word2vec | 28 |" in out and "| pvtopic | 28 |" in out
    assert "## few\n\nEvery metric knows 0 of 5 pairs. Too few" in out
    assert (tmp_path / "plots" / "terms.png").read_bytes()[1:4] == b"PNG"
    assert "Too few" in run("evaluate", "terms", few, *options, status=1)


@pytest.fixture
def judged_articles(tmp_path):
    """Each title names its article's topic, which also decides relevance, authorship and headings."""
    by_topic = {}
    for record in make_records(500, seed=5, first_pmid=1000):
        by_topic.setdefault(record.title.partition(" of ")[2], []).append(record)
    one, other = (records[:11] for records in sorted(by_topic.values(), key=len)[-2:])
    folder = tmp_path / "gold"
    write(folder / "topics.tsv", gold.TOPICS, [("t", r.pmid, 2 * (r in one)) for r in one + other])
    pairs = [(a.pmid, b.pmid, int(b in one)) for a in one[:3] for b in one[3:6] + other[:2]]
    write(folder / "authors.tsv", gold.AUTHORS, pairs)
    write(folder / "texts.tsv", gold.SENTENCES, [(one[0].title, one[0].title, 4), (one[0].title, "Unheard of", 0)])
    lines = (orjson.loads(encode(r)) | {"mesh": list("abcdef" if r in one else "uvwxyz")} for r in one + other)
    (folder / "articles.jsonl").write_bytes(b"\n".join(map(orjson.dumps, lines)))
    return folder


def test_articles(run, small, judged_articles):
    options = "--model", small.path, "--draws", 20, "--held-out", judged_articles / "articles.jsonl"
    out = run("evaluate", "articles", judged_articles, *options)
    assert "| topics: MAP, 1 topic | authors: AUC, 15 pairs | texts: Spearman, 2 pairs | MeSH:" in out
    for method in ("search", "TF-IDF", "TF-IDF of stems", "BM25 of stems"):
        assert f"| {method} |" + " 1.000 (1.000 to 1.000) |" * 4 in out
    assert "9 pairs have the same author and 6 do not." in out
    assert re.search(r"\| shared title words \| \S+ \(\S+\) \| 100.0% \| 0.00 \(0.00\) \| 0.0% \| none \|", out)
    assert "22 of the --held-out" in run("evaluate", "articles", *options, "--corpus", options[-1], status=1)
    assert "22 of its 22 articles" in run("evaluate", "articles", judged_articles / "topics.tsv", status=1)


def test_held_out_articles_are_in_doubt_until_the_whole_corpus_is_seen(tmp_path):
    from glassvec_services.cli.evaluate import _doubt

    *corpus, held_out = make_records(4, seed=1)
    (file := tmp_path / "corpus.jsonl").write_bytes(b"\n".join(map(encode, corpus)))
    assert "--corpus" in _doubt([held_out], (), 3) and "more articles" in _doubt([held_out], (file,), 4)
    assert _doubt([held_out], (file,), 3) is None


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (file := tmp_path / "a.csv").write_text("\ufeffMy ratings;;\r\nScore;Term 1;Term 2\r\n2,5;a;b\r\n\r\n0,125;c;d\r\n")
    assert gold.find([tmp_path, file], [gold.TERMS]) == {gold.TERMS: [file]}
    judged = gold.read_judged(file, gold.TERMS)
    assert (judged.name, judged.pairs, judged.values.tolist()) == ("a", [("a", "b"), ("c", "d")], [2.5, 0.125])


@pytest.mark.parametrize(
    ("form", "value", "cause"),
    [
        (gold.TERMS, "1,234", "a number"),
        (gold.TERMS, "inf", "a number"),
        (gold.TERMS, 1, "differ"),
        (gold.AUTHORS, 2, "1 or 0"),
    ],
)
def test_a_bad_value_is_named(tmp_path, form, value, cause):
    with pytest.raises(InputError, match=rf"bad\.tsv: .*{cause}"):
        gold.read_judged(write(tmp_path / "bad.tsv", form, [(1, 2, 1), (3, 4, value)]), form)

"""`train`, `evaluate` and the synonym flags, run in this process."""

import subprocess
import sys

import pytest

from glassvec.model.folder import load
from glassvec.records.codec import encode
from glassvec.synonyms.word_vectors import read_vectors
from glassvec_services.cli.options import ModelOptions
from tests.support.corpora import make_records
from tests.support.vectors import labelled_cosines, write_cosines
from tests.unit.test_commands import run  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def articles(tmp_path):
    (tmp_path / "articles.jsonl").write_bytes(b"\n".join(map(encode, make_records(300, seed=3))))
    return tmp_path / "articles.jsonl"


@pytest.mark.parametrize(("method", "name"), [("word2vec", "v.bin"), ("fasttext", "v.vec"), ("glove", "new/v.txt")])
def test_train_writes_vectors_that_can_be_read(run, articles, tmp_path, method, name):
    run("train", method, articles, "--out", tmp_path / name, "--epochs", 1, "--dimensions", 8)
    vectors = read_vectors(tmp_path / name, ["patient", "patients", "the"])
    assert {word: len(vector) for word, vector in vectors.items()} == {"patient": 8, "patients": 8}


def test_evaluate_prints_tables_and_draws_plots(run, tmp_path):
    right, wrong = labelled_cosines(0.8, 0.4), labelled_cosines(0.4, 0.8)
    rows = [f"{one}\t{other}\t{cosine > 0.5:d}\n" for (one, other), cosine in right.items()]
    (tmp_path / "labels.tsv").write_text("".join(rows) + "inmates\tprisoners\t1\n")
    methods = "--word2vec", write_cosines(tmp_path / "w", right), "--glove", write_cosines(tmp_path / "g", wrong)
    out = run("evaluate", "synonyms", tmp_path / "labels.tsv", *methods, "--draws", 200, "--plots", tmp_path / "plots")
    assert "| word2vec | 1.000 |" in out and "| GloVe | 0.500 |" in out
    assert "| word2vec | isotonic | 30 | 1.000 | 1.000 |" in out and "| GloVe | isotonic | 0 | none | 0.000 |" in out
    assert next(line for line in out.splitlines() if "word2vec − GloVe" in line).endswith("| yes |")
    assert "Too few" in out.partition("## different-stem")[2]
    plots = {file.name: file.read_bytes()[1:4] for file in (tmp_path / "plots").iterdir()}
    assert plots == {"same-stem-calibration.png": b"PNG", "same-stem-precision-recall.png": b"PNG"}


def test_evaluate_scores_pairs_from_articles(run, articles, tmp_path):
    records = make_records(300, seed=3)
    words = {word for record in records for word in record.abstract.lower().split()}
    stems = sorted(word.removesuffix("ated") for word in words if word.endswith("ated"))[:12]
    rows = [f"{stem}ated\t{stem}ation\t{number % 2}\n" for number, stem in enumerate(stems)]
    (tmp_path / "labels.tsv").write_text("".join(rows) + "absent\tabsents\t1\n")
    out = run("evaluate", "synonyms", tmp_path / "labels.tsv", "--corpus", articles, "--draws", 10)
    assert "12 of 13 pairs (glassvec 12)" in out and "| glassvec | isotonic |" in out


def test_the_synonym_flags_reach_the_model(run, articles, tmp_path):
    (tmp_path / "labels.tsv").write_text("Risk\thazard\tyes\ncell\tcells\tno\n")
    (tmp_path / "d.bin").write_text("*NEWRECORD\nMH = Patients\nENTRY = Patient\n")
    flags = "--labels", tmp_path / "labels.tsv", "--mesh", tmp_path / "d.bin", "--synonym-kinds", "inflection, mesh"
    run("build", articles, "--out", tmp_path / "model", "--basic", *flags)
    assert load(tmp_path / "model").model.settings.synonym_kinds == {"inflection"}
    assert [(*pair[:2], pair.kind) for pair in load(tmp_path / "model").synonyms] == [
        ("hazard", "risk", "labelled"),
        ("patient", "patients", "mesh"),
    ]


def test_the_paper_preset_says_when_it_has_no_vectors(capsys, tmp_path):
    assert ModelOptions(preset="paper").settings().word_vectors is None
    assert "Without --word-vectors" in capsys.readouterr().err
    file = write_cosines(tmp_path / "vectors", labelled_cosines(0.8, 0.4))
    assert ModelOptions(preset="paper", word_vectors=file).settings().word_vectors == str(file)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build articles.jsonl --out m --word-vectors v", "needs --preset paper"),
        ("build articles.jsonl --out m --preset paper --word-vectors v", "v: no such"),
        ("build articles.jsonl --out m --synonym-kinds plural", "'plural' is no kind"),
        ("build articles.jsonl --out m --mesh articles.jsonl", "no MeSH descriptors"),
        ("train word2vec articles.jsonl --out v --epochs 0", "--epochs must be 1 or more"),
        ("train glove articles.jsonl --out .", "not a plain file"),
        ("train glove articles.jsonl --out articles.jsonl", "one of the files to read"),
        ("evaluate synonyms", "Name a method"),
        ("evaluate synonyms --glove articles.jsonl", "not in word2vec's format"),
        ("evaluate synonyms --glove two", "Too few to compare"),
    ],
)
def test_mistakes_are_one_line(run, articles, monkeypatch, command, message):
    monkeypatch.chdir(articles.parent)
    write_cosines(articles.parent / "two", {("graft", "grafts"): 1})
    assert message in run(*command.split(), status=1)


@pytest.mark.parametrize(
    ("module", "command", "remedy"),
    [
        ("gensim", "train word2vec --out v", "--python 3.13 '.[train]'"),
        ("sklearn", "evaluate synonyms", "'.[evaluate]'"),
    ],
)
def test_a_missing_extra_is_named(run, monkeypatch, module, command, remedy):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"uv tool install {remedy}" in run(*command.split(), status=1)


def test_a_refresh_and_the_command_line_need_no_extra():
    code = (
        "import sys, glassvec.batch, glassvec_services.cli; print({'gensim', 'sklearn', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

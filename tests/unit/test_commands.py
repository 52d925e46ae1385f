"""The commands that need no server, run in this process."""

import io
import shutil
import signal
import subprocess
import sys

import orjson
import pytest

from glassvec import Model
from glassvec.model import folder
from glassvec.model.folder import load
from glassvec.records.codec import encode
from glassvec.records.record import Record
from glassvec_services import cli
from glassvec_services.cli.files import build
from tests.support.cluster import json_lines
from tests.support.corpora import make_records
from tests.support.nlm import write_nlm_xml

RECORDS = make_records(400, seed=7)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GLASSVEC_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["glassvec", *map(str, arguments)])
        try:
            cli.main()
            ended = 0
        except SystemExit as exit:
            ended = exit.code
        out, err = capsys.readouterr()
        assert ended == status, err
        if status:
            assert out == "" and err.count("\n") == 1
        return err if status else out

    return run


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    write_nlm_xml(path := tmp_path_factory.mktemp("commands") / "articles.xml.gz", RECORDS)
    build(path, out=path.with_name("model"))
    return path


@pytest.fixture
def model(articles, tmp_path):
    return shutil.copytree(articles.with_name("model"), tmp_path / "model")


def test_what_read_prints_builds_the_same_model(run, articles, model, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(run("read", articles).encode()))))
    run("build", "-", "--out", tmp_path / "again")
    assert {f.name: f.read_bytes() for f in model.iterdir()} == {
        f.name: f.read_bytes() for f in (tmp_path / "again").iterdir()
    }


def test_embed_gives_the_final_state_of_each_article_and_numbers_text_without_a_pmid(run, model, tmp_path):
    first, second, third = RECORDS[:3]
    lines = [
        first,
        second,
        Record(first.pmid, deleted=True),
        Record(0, third.title, third.abstract),
        Record(9, "Short"),
    ]
    (tmp_path / "few.jsonl").write_bytes(b"\n".join(map(encode, lines)))
    kept, unnamed = json_lines(run("embed", tmp_path / "few.jsonl", "--model", model))
    assert (kept["pmid"], kept["year"]) == (second.pmid, second.year)
    assert (unnamed["pmid"], unnamed["record"]) == (None, 4)
    assert kept["weights"] == sorted(kept["weights"], reverse=True)
    assert [load(model).model.vocabulary.terms[n] for n in kept["ids"]] == kept["terms"]


def test_related_score_and_compare_print_what_the_library_finds(run, model, tmp_path):
    asked = Model.load(model)
    nearest = asked.related("patient", "direct", 3, basic=True)
    options = "--model", model, "--metric", "direct", "--basic"
    assert json_lines(run("related", "Patients", "--top", 3, "--json", *options)) == [n._asdict() for n in nearest]

    (tmp_path / "pairs.csv").write_text(f"term1,term2,note\npatients,{nearest[0].term},a\npatient,zebra,b\n")
    assert [
        line.split("\t") for line in run("score", tmp_path / "pairs.csv", "--percentiles", *options).splitlines()
    ] == [
        ["term1", "term2", "note", "percentile", "direct"],
        ["patients", nearest[0].term, "a", str(nearest[0].percentile), str(nearest[0].score)],
        ["patient", "zebra", "b", "", ""],
    ]

    texts = RECORDS[0].title, RECORDS[0].abstract
    found = asked.compare(*texts)
    assert json_lines(run("compare", *texts, "--model", model, "--json"))[0]["search"] == found.search > 0
    assert found.implicit_terms[0].term in run("compare", *texts, "--model", model)


def test_a_list_of_values_gives_back_the_command_s_own_arguments(run, articles, model, tmp_path):
    one, other, options = RECORDS[0].pmid, RECORDS[1].abstract * 3, ("--model", model, "--json")
    expected = run("compare", one, other, "--articles", articles, *options)
    assert run("compare", "--articles", articles, articles, one, other, *options) == expected
    assert run("compare", one, *options, f"--articles={articles}", other) == expected
    for lists in (["--only", "vocabulary", "synonyms"], ["--only", "search-vectors", "--articles", articles]):
        run("export", "--model", model, *lists, tmp_path / "data")
        assert (tmp_path / "data" / f"{lists[1]}.parquet").exists()
        assert "FOLDER" in run("export", "--model", model, *lists, status=2)


def test_an_unknown_term_gets_a_suggestion(run, model):
    assert "'patient'" in run("related", "patiemt", "--model", model, status=1)
    assert "not valid UTF-8" in run("related", "patient\udce9", "--model", model, status=1)
    assert "not valid UTF-8" in run("compare", "caf\udce9", "caf\udce9", "--json", "--model", model, status=1)


def test_the_service_s_labels_are_not_taken_for_those_to_evaluate_on(monkeypatch):
    monkeypatch.setenv("GLASSVEC_LABELS", "ours.tsv")
    assert "labels" not in cli.app.parse_args(["evaluate", "synonyms"])[1].arguments


def test_the_synonym_formats_hold_the_same_pairs(run, model):
    pairs = {(pair.term1, pair.term2) for pair in load(model).synonyms}
    header, *rows = (line.split("\t") for line in run("synonyms", "--model", model).splitlines())
    assert header == ["term1", "term2", "probability", "kind"]
    assert pairs and {tuple(row[:2]) for row in rows} == pairs
    assert {
        (p["term1"], p["term2"]) for p in json_lines(run("synonyms", "--model", model, "--format", "jsonl"))
    } == pairs
    rules = (line.split(" => ") for line in run("synonyms", "--model", model, "--format", "solr").splitlines())
    expanded = {(term, other) for term, others in rules for other in others.split(", ")[1:]}
    assert expanded == pairs | {(b, a) for a, b in pairs}


def test_evidence_explains_a_published_pair(run, model):
    pair = load(model).synonyms[0]
    (found,) = json_lines(run("evidence", pair.term2.title(), pair.term1, "--model", model))
    assert (found["term1"], found["term2"], found["kind"]) == (pair.term1, pair.term2, pair.kind)
    assert "No candidate" in run("evidence", "patient", pair.term1, "--model", model, status=1)


def test_flags_and_variables_shape_the_model(run, articles, model, tmp_path, monkeypatch):
    full = load(model).model.vocabulary.ids
    abbreviations = sorted(term for term in full if term.isupper() and term.lower() in full)
    (tmp_path / "stop.txt").write_text("\ufeff# ours\r\nPatient, patients\r\n")
    (tmp_path / "adam.tsv").write_text(
        f"abbreviation\tlong_form\tcount\n{abbreviations[0]}\tone\t20\n{abbreviations[0]}\ttwo\t5\n{abbreviations[1]}\tx\t24\n"
    )
    run(
        "build",
        articles,
        "--out",
        model,
        "--stopwords",
        tmp_path / "stop.txt",
        "--abbreviations",
        tmp_path / "adam.tsv",
    )
    custom = load(model).model.vocabulary.ids
    assert "patient" not in custom and "with" in custom
    assert [term for term in abbreviations if term in custom] == abbreviations[:1]

    monkeypatch.setenv("GLASSVEC_BASIC", "true")
    run("build", articles, "--out", model, "--no-synonyms")
    assert not any(" " in term for term in load(model).model.vocabulary.ids)
    assert load(model).synonyms == []


def test_build_never_replaces_what_is_not_a_model(run, articles, model):
    (model / "notes.txt").write_text("mine")
    assert "notes.txt" in run("build", articles, "--out", model, status=1)
    assert (model / "notes.txt").read_text() == "mine"


def test_a_failed_build_leaves_the_old_model(run, articles, model):
    assert "100 titles" in run("build", articles, "--out", model, "--preset", "paper", "--no-synonyms", status=1)
    assert load(model).model.articles == len(RECORDS)


def test_a_folder_of_another_format_or_with_a_damaged_file_is_refused(run, model):
    (model / "ids.npy").write_bytes((model / "ids.npy").read_bytes()[:200])
    assert "damaged" in run("related", "patient", "--model", model, status=1)
    manifest = model / "glassvec.json"
    manifest.write_bytes(orjson.dumps(orjson.loads(manifest.read_bytes()) | {"format": 99}))
    assert "Upgrade glassvec" in run("synonyms", "--model", model, status=1)
    manifest.write_bytes(orjson.dumps(orjson.loads(manifest.read_bytes()) | {"format": 1}))
    assert "Build it again" in run("synonyms", "--model", model, status=1)
    folder.check_target(model)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["related", "cell"], 1, "--model DIR"),
        (["status"], 1, "glassvec up"),
        (["read", "missing.xml"], 1, "missing.xml"),
        (["related", "cell", "--model", "."], 1, "not a model folder"),
        (["related", "cell", "--top", "0"], 2, "--top"),
        (["tail", "nothing"], 2, "vectors"),
        (["status", "--kafka", "127.0.0.1:1"], 1, "GLASSVEC_REDIS"),
    ],
)
def test_errors_are_one_line_that_says_what_to_do(run, arguments, status, words):
    assert words in run(*arguments, status=status)


def test_ctrl_c_ends_a_command_that_waits_for_input(tmp_path):
    command = [sys.executable, "-m", "glassvec_services", "build", "-", "--out", tmp_path / "model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"\n".join(map(encode, make_records(3000, seed=1))))  # More than a pipe holds.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not list(tmp_path.iterdir())

"""Exports of a model folder."""

import csv
import shutil

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec import GlassvecError, Model, Pair, Vector
from glassvec.export import tables
from glassvec.export.nearest import METRICS
from glassvec.records.codec import encode
from glassvec.records.record import Record
from glassvec.synonyms.dossier import look_up
from glassvec_services.cli.export import export
from glassvec_services.cli.files import build, embed
from glassvec_services.cli.labels import block
from glassvec_services.cli.pairs import synonyms
from tests.support.corpora import make_pvtopic, make_records


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "articles.jsonl"
    path.write_bytes(b"\n".join(map(encode, [*make_records(250, seed=3), Record(5, deleted=True)])))
    return path


@pytest.fixture(scope="module")
def model(articles):
    build(articles, out=articles.with_name("model"))
    return articles.with_name("model")


def rows(file):
    return pq.read_table(file).to_pylist()


def tsv_rows(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text, delimiter="\t"))


@pytest.mark.parametrize("basic", [False, True])
def test_term_data_sets_say_what_the_model_says(model, tmp_path, basic):
    export(tmp_path / "out", model=model, top=7, basic=basic)
    loaded, prefix = Model.load(model), "basic-" * basic
    vocabulary, vectors, scores = (
        rows(tmp_path / f"out/{prefix}{name}.parquet") for name in ("vocabulary", "term-vectors", "term-scores")
    )
    assert (len(vocabulary) == loaded.summary["terms"]) != basic
    assert [row["term"] for row in vectors] == [row["term"] for row in vocabulary]
    terms = loaded.terms(basic=basic)
    for entry, vector in list(zip(vocabulary, vectors, strict=True))[::20]:
        assert entry == terms.lookup.describe(entry["id"])._asdict()
        ids, weights = terms.vector([entry["id"]])
        assert vector["terms"] == [terms.vocabulary.terms[n] for n in vector["ids"]]
        assert (vector["ids"], vector["weights"]) == (ids.tolist(), weights.round(4).tolist())
        own = [row for row in scores if row["term1"] == entry["term"]]
        for metric in METRICS:
            best = sorted((-row[metric], row["term2"]) for row in own if row[metric])[:7]
            assert best == [(-score, term) for term, score, _ in terms.related([entry["id"]], metric, 7)]
    assert [Pair(**row) for row in rows(tmp_path / "out/synonyms.parquet")] == sorted(loaded.synonyms())


def test_article_vectors_are_those_of_embed_in_both_formats(model, articles, tmp_path, capsys):
    make_pvtopic(0).save(trained := tmp_path / "pvtopic.npz")
    sources = {"model": model, "pvtopic": trained}
    only = ("Implicit_Vectors,search-vectors", "pvtopic-vectors")
    for format in ("parquet", "tsv"):
        export(tmp_path / format, only=only, format=format, articles=(articles,), **sources)
    for kind in ("implicit", "search", "pvtopic"):
        capsys.readouterr()
        embed(articles, kind=kind, **sources)
        messages = list(map(orjson.loads, capsys.readouterr().out.splitlines()))
        assert len(messages) == 249
        assert rows(tmp_path / f"parquet/{kind}-vectors.parquet") == messages
        for cells, message in zip(tsv_rows(tmp_path / f"tsv/{kind}-vectors.tsv"), messages, strict=True):
            assert {k: v if isinstance(message[k], str) else orjson.loads(v) for k, v in cells.items()} == message
    assert Vector(**rows(tmp_path / "parquet/search-vectors.parquet")[0]).pmid == 1
    assert (
        b"National Library of Medicine"
        in pq.read_schema(tmp_path / "parquet/search-vectors.parquet").metadata[b"credit"]
    )
    assert "National Library of Medicine" in (tmp_path / "tsv/README.txt").read_text()


def test_the_top_synonyms_are_the_likeliest_and_then_the_commonest(model, capsys):
    loaded = Model.load(model)
    synonyms(model=model, format="jsonl", top=20)
    top = [Pair(**orjson.loads(line)) for line in capsys.readouterr().out.splitlines()]

    def worth(pair):
        return pair.probability, min(look_up(loaded.stored.dossier, *pair[:2])[0]["terms"]["articles"])

    assert len(top) == 20
    assert list(map(worth, top)) == sorted(map(worth, loaded.synonyms()), reverse=True)[:20]


def test_a_refused_pair_is_left_out_everywhere(model, tmp_path, capsys):
    shutil.copytree(model, own := tmp_path / "model")
    refused, *rest = Model.load(own).synonyms()
    block(*refused[:2], model=own)
    export(tmp_path / "out", model=own, only=("synonyms", "model"))
    synonyms(model=own, format="jsonl")
    assert [Pair(**orjson.loads(line)) for line in capsys.readouterr().out.splitlines()] == rest
    assert [Pair(**row) for row in rows(tmp_path / "out/synonyms.parquet")] == sorted(rest)
    for loaded in map(Model.load, [own, tmp_path / "out/model"]):
        assert (loaded.synonyms(), loaded.summary["synonyms"]) == (rest, len(rest))


def test_the_slow_data_set_is_announced_and_can_be_left_out(model, tmp_path, capsys):
    export(tmp_path / "out", model=model, top=1)
    assert "--without term-scores" in capsys.readouterr().err
    export(tmp_path / "out", model=model, without=("term-scores",))
    assert {file.stem for file in tmp_path.glob("out/*.parquet")} == {"vocabulary", "term-vectors", "synonyms"}


@given(texts=st.lists(st.text('=+-@"\\\t\r\n aβ,'), min_size=1, max_size=4))
def test_no_text_becomes_a_formula_or_breaks_a_row(tmp_path_factory, texts):
    file = tmp_path_factory.getbasetemp() / "cells.tsv"
    table = pa.table({"text": ["", *texts], "list": [[], *([text, "x"] for text in texts)]}).slice(1)
    tables.write(file, tables.Table(table.schema, [table]), "tsv")
    for row, text in zip(tsv_rows(file), texts, strict=True):
        plain = text.translate(dict.fromkeys(range(32), " "))
        assert not row["text"].lstrip().startswith(tuple("=+-@"))
        assert row["text"].removeprefix("'") == plain
        assert orjson.loads(row["list"]) == [plain, "x"]


def test_an_export_replaces_only_an_untouched_export_and_only_when_whole(model, articles, tmp_path):
    out = tmp_path / "out"
    export(out, model=model, only=("synonyms",))
    export(out, model=model, only=("vocabulary", "model"), format="tsv")
    assert {path.name for path in out.iterdir()} == {"README.txt", "export.json", "vocabulary.tsv", "model"}
    assert Model.load(out / "model").summary == Model.load(model).summary

    def refused(reason, folder=out, model=model, only=("synonyms",), **options):
        before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
        with pytest.raises(GlassvecError, match=reason):
            export(folder, model=model, only=only, **options)
        assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before

    (broken := tmp_path / "broken.xml").write_text("<PubmedArticleSet><PubmedArticle>")
    refused(r"broken\.xml", only=("vocabulary", "search-vectors"), articles=(broken,))
    refused("which it reads", model=out / "model")
    refused("no data set 'vectors'", only=("vectors",))
    refused("needs --articles", only=("search-vectors",))
    refused("needs --pvtopic", only=("pvtopic-vectors",), articles=(articles,))
    refused("names none", articles=(articles,))
    refused("leaves nothing", without=("synonyms",))
    refused("is a file", folder=broken)
    refused("not as an export left it", folder=tmp_path)
    (out / "model/notes").mkdir()
    refused("holds model/notes")
    (out / "model/notes").rmdir()
    with (out / "vocabulary.tsv").open("a") as file:
        file.write("my own row\n")
    refused(r"holds vocabulary\.tsv")

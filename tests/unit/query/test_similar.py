"""Which articles of a file are alike."""

import csv
from dataclasses import replace

import pytest

from glassvec import Article, GlassvecError
from glassvec.query import similar as library
from glassvec.records.codec import encode
from glassvec.records.record import Record
from glassvec_services.cli.compare import similar
from tests.support.corpora import make_records


def test_every_standing_article_is_listed_with_its_nearest(small):
    first = make_records(60, seed=11)
    later = [Record(1, deleted=True), replace(first[1], abstract=first[5].abstract)]
    pairs = library.Collection([first, later], small.model.stored.model).pairs(2)
    texts = {record.pmid: Article(record.title, record.abstract) for record in [*first[2:], later[1]]}
    vectors = dict(zip(texts, small.model.embed_all(texts.values()), strict=True))
    assert [pair.score for pair in pairs] == sorted((pair.score for pair in pairs), reverse=True)
    assert {article.pmid for pair in pairs for article in pair[:2]} <= texts.keys()
    for pmid, vector in vectors.items():
        best = sorted((vector.dot(other) for other in vectors.values() if other is not vector), reverse=True)[:2]
        listed = [pair.score for pair in pairs if pmid in (pair.one.pmid, pair.other.pmid)][:2]
        assert listed == pytest.approx(list(filter(None, best)), abs=1e-4)
    explained = small.model.compare(texts[pairs[0].one.pmid], texts[pairs[0].other.pmid]).search_terms
    assert pairs[0].terms == [dimension.term for dimension in explained[:5]]


def test_three_articles_need_no_model_and_titles_stay_text(tmp_path, capsys):
    titles = "=Metformin for obesity", "Obesity and metformin", "Glaciers melt"
    records = [Record(pmid, title, f"{title}.") for pmid, title in enumerate(titles, 1)]
    (file := tmp_path / "three.jsonl").write_bytes(b"\n".join(map(encode, records)))
    similar(file)
    out, err = capsys.readouterr()
    (row,) = csv.DictReader(out.splitlines(), delimiter="\t")
    assert (row["pmid1"], row["pmid2"], row["title1"]) == ("1", "2", "'=Metformin for obesity")
    assert set(row["terms"].split(", ")) == {"metformin", "obesity"}
    assert "1 share no known term" in err


@pytest.mark.parametrize(
    ("titles", "reason"), [(["Insulin"], "two articles"), (["Insulin", "Glaciers"], "No two"), (["A"] * 3, "At most 2")]
)
def test_what_cannot_be_compared_is_refused(titles, reason, monkeypatch):
    monkeypatch.setattr(library, "MOST_RECORDS", 2)
    with pytest.raises(GlassvecError, match=reason):
        library.Collection([Record(pmid, title, title)] for pmid, title in enumerate(titles, 1))

"""Finding articles by PMID in files."""

import threading
from contextlib import closing
from itertools import repeat

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.batch import Corpus
from glassvec.errors import InputError, NoKnownTerms
from glassvec.query.articles import NoArticle, pmid_in
from glassvec.query.file_articles import FileArticles
from glassvec.records.codec import encode
from glassvec.records.record import Record
from glassvec_services.cli.compare import compare

RECORD = st.builds(
    Record,
    pmid=st.integers(1, 4),
    year=st.integers(1, 9999),
    deleted=st.booleans(),
    version=st.integers(1, 2),
    nlm_file=st.sampled_from([None, "pubmed25n0002", "pubmed26n0001", "pubmed26n0002"]),
)


@given(st.lists(st.lists(RECORD, max_size=6), max_size=3))
def test_the_record_that_stands_is_that_of_a_build(sources):
    corpus, years = Corpus(sources), {}
    for segment, live in map(corpus.articles, corpus.segments):
        years |= dict(zip(segment.pmids[live].tolist(), segment.years[live].tolist(), strict=True))
    seen = {record.pmid for source in sources for record in source}
    with closing(FileArticles(sources)) as articles:
        assert articles.count() == len(years)
        assert [pmid for segment in articles.sample(4) for pmid in segment.pmids] == sorted(years)
        for pmid in range(1, 6):
            if pmid in years:
                assert articles.record(pmid).year == years[pmid]
            else:
                with pytest.raises(NoArticle, match="deleted" if pmid in seen else "unknown"):
                    articles.record(pmid)


def test_a_faulty_file_stops_the_reading_of_the_others():
    is_begun, is_ended = threading.Event(), threading.Event()

    def faulty():
        is_begun.wait(1)
        raise InputError("cut short")
        yield

    def long():
        is_begun.set()
        try:
            yield from repeat(Record(1), 10**8)
        finally:
            is_ended.set()

    with pytest.raises(InputError, match="cut short"):
        FileArticles([faulty(), long()], only={2})
    assert not is_begun.is_set() or is_ended.wait(5)


def test_a_sample_is_bounded_and_spread(site):
    (segment,) = site.context.articles.sample(100)
    assert 90 <= len(segment) <= 100
    assert 20 < (segment.pmids > 1000).sum() < 40


@pytest.mark.parametrize("typed", ["123", " 123\n", "PMID: 123", "pmid123.", "https://pubmed.ncbi.nlm.nih.gov/123/"])
def test_a_pmid_as_it_is_typed(typed):
    assert pmid_in(typed) == 123
    assert pmid_in(f"{typed} patients") is None


def test_the_compare_command_takes_pmids(site, client, tmp_path, capfd):
    (file := tmp_path / "articles.jsonl").write_bytes(b"\n".join(map(encode, site.records)))
    compare("PMID: 1001", "2002", json=True, model=site.path, articles=(file,))
    printed = capfd.readouterr()
    assert client.post("/v1/compare", json={"a": 1001, "b": 2002}).json().items() >= orjson.loads(printed.out).items()
    assert "no implicit vector of PMID 2002" in printed.err
    for pmid, files, words in (("1000", (file,), "deleted"), ("1001", (), "--articles")):
        with pytest.raises(NoArticle, match=words):
            compare(pmid, "tumor", model=site.path, articles=files)
    with pytest.raises(NoKnownTerms, match="the second text"):
        compare("tumor qqq", "qqq", model=site.path)
    assert [line.split()[0] for line in capfd.readouterr().out.splitlines()] == ["shared", "shared", "longest"]

"""Labels by judge, the sets of abstracts, and the queue."""

import csv
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from glassvec.batch import build
from glassvec.broker.labels import as_message, from_message
from glassvec.errors import GlassvecError, InputError
from glassvec.judging.label_file import LabelFile, as_table
from glassvec.judging.labels import ANSWERS, Label, LabelSet, verdict
from glassvec.judging.sample import Sample
from glassvec.judging.sets import case_of
from glassvec.model.settings import ModelSettings
from glassvec.query.articles import NoArticles
from glassvec.query.file_articles import FileArticles
from glassvec.records.record import Record
from glassvec.synonyms.user_labels import read_judged, read_labels
from glassvec_services.cli import labels as commands
from glassvec_services.cli.pairs import synonyms


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"a": "yes"}, True),
        ({"a": "yes", "b": "no"}, False),
        ({"a": "yes", "b": "yes", "c": "antonyms"}, True),
        ({"a": "yes", "b": "no", "c": "antonyms"}, False),
        ({"a": "yes", "b": "yes", "": "no"}, False),
        ({"a": "no", "b": "no", "": "yes"}, True),
    ],
)
def test_the_operator_decides_and_otherwise_a_majority(answers, expected):
    assert verdict(answers) is expected


def typed(one, other, answer, judge):
    try:
        return Label.of(one, other, answer, judge)
    except InputError:
        return None


TERMS = st.sampled_from(["=cmd()", "IL-2", "1,25-dihydroxy", "β cell", "+5", "no", "@x", "a|b"])
JUDGES = st.sampled_from(["", "One", " one ", "zoë", "=1+1", "-2", "a,=b", "x@example.org"]) | st.text(max_size=5)
LABELS = st.lists(st.builds(typed, TERMS, TERMS, st.sampled_from([*ANSWERS, None]), JUDGES).filter(bool), max_size=20)


@given(LABELS)
def test_a_compacted_topic_and_an_export_both_hold_each_judges_last_answer(tmp_path_factory, labels):
    last = {(label.term1, label.term2, label.judge): label for label in labels}
    kept = LabelSet(labels)
    assert set(kept) == {label for label in last.values() if label.answer}
    compacted = {message.key: message.value for message in map(as_message, labels)}
    assert vars(LabelSet(from_message(*message) for message in compacted.items())) == vars(kept)
    (file := tmp_path_factory.getbasetemp() / "export.csv").write_bytes(as_table(kept))
    assert read_judged(file) == list(kept)
    assert all(
        cell[0].isalnum() for row in csv.reader(file.read_text("utf-8-sig").splitlines()) for cell in row if cell
    )


@pytest.mark.parametrize(
    ("key", "value"), [(None, None), (b"a", b"{}"), (b"a|a", None), (b"a|b", b"[]"), (b"a|b|=x", b'{"answer":"no"}')]
)
def test_a_message_that_is_no_label_is_passed_over(key, value):
    assert from_message(key, value) is None


def test_writers_of_one_file_lose_none_of_each_others_labels(tmp_path):
    labels = [Label("a", "b", "yes", f"judge {n:02}") for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda label: LabelFile(tmp_path / "model").add([label]), labels))
    assert read_judged(tmp_path / "model.labels.csv") == labels


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    (file := LabelFile(tmp_path / "model")).add([first := Label("a", "b", "yes", "one")])

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(GlassvecError, match="No space left"):
        file.add([Label("c", "d", "no", "one")])
    assert read_judged(file.path) == list(file) == [first]


@pytest.mark.parametrize("rest", [",note\na,b,yes,one,sure\n", "\na,b,yes,one\nto,do,,\n", "\n# mine\na,b,yes,one\n"])
def test_a_file_with_more_than_labels_is_not_written_over(tmp_path, rest):
    (file := LabelFile(tmp_path / "model")).path.write_text(content := f"term1,term2,label,judge{rest}")
    with pytest.raises(GlassvecError, match="would lose"):
        file.add([Label("c", "d", "no")])
    assert file.path.read_text() == content


def case(records, *terms, now=None, **options):
    with closing(FileArticles([records])) as then, closing(FileArticles([records, now or []])) as articles:
        return case_of(terms, Sample(then.sample(1000)), articles, **options)


def test_a_set_has_the_second_term_alone_and_the_nearest_article_with_the_first(built):
    records = [
        Record(
            r.pmid,
            r.title,
            f"{r.abstract} {['Renal-failure', 'renal failure', 'uremia', 'uremia, renal failure'][n % 4]}",
        )
        for n, r in enumerate(built.records[:120])
    ]
    found = case(records, "renal failure", "uremia")
    assert (found.term1, found.term2, len(found.sets), found.needed) == ("renal failure", "uremia", 10, 4)
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(f"{r.title} {r.abstract}" for r in records)
    holding = [n for n in range(120) if n % 4 != 2]
    for one in found.sets:
        assert "renal" not in one.second.abstract
        assert [one.second.abstract[slice(*span)] for span in one.second.in_abstract] == ["uremia"]
        cosines = (vectors[holding] @ vectors[one.second.pmid - 1].T).toarray().ravel()
        assert cosines[holding.index(one.first.pmid - 1)] > 0.9 * cosines.max()
    assert len({one.second.pmid for one in found.sets}) == 10
    assert case(records[::-1], "renal failure", "uremia") == found
    assert case(records, "renal failure", "uremia", swap=True).term2 == "renal failure"


def test_fewer_than_ten_sets_need_the_same_share_and_leave_out_what_has_changed():
    records = [Record(1, "Tumour size"), Record(2, "Of the tumour", "size unknown"), Record(3, "A tumour. Size")]
    records += [Record(n, "Tumor size", "Measured.") for n in range(4, 10)]
    found = case(records, "tumor size", "tumour size", now=[Record(4, deleted=True), Record(5, "Revised")])
    assert sorted((one.first.pmid, one.second.pmid) for one in found.sets) == [(1, 6), (1, 7), (1, 8), (1, 9)]
    assert found.needed == 2
    assert case(records, "absent", "tumor").sets == case_of(("a", "b"), Sample([]), NoArticles()).sets == []


def test_labels_given_over_http_order_the_queue_and_count_in_the_next_build(built, address, label_file, capsysbinary):
    def queue(judge):
        return client.get("judging/queue", params={"judge": judge, "top": 300}).json()["pairs"]

    def answer(terms, judge, answer):
        return client.post("labels", json={"term1": terms[1], "term2": terms[0], "judge": judge, "answer": answer})

    with httpx.Client(base_url=f"{address}v1/", trust_env=False, timeout=120) as client:
        waiting = queue("one")
        distances = [abs(pair["probability"] - 0.92) for pair in waiting]
        assert distances == sorted(distances) and distances[0] < distances[-1]
        first = waiting[0]["term1"], waiting[0]["term2"]
        assert answer(first, "One", "yes").json()["synonyms"] is True
        assert (queue("one")[0], queue("two")[0]) == (waiting[1], waiting[0])
        assert answer(first, "two", "antonyms").json()["synonyms"] is False
        assert client.get("labels").json()["disputed"][0]["answers"] == {"one": "yes", "two": "antonyms"}
        assert answer(first, " ", "yes").status_code == answer(first, "=A1", "yes").status_code == 422

        blocked = next(pair[:2] for pair in built.model.synonyms() if pair[:2] != first)
        answer(blocked, "one", "yes")
        answer(("kidney", "renal"), "one", "yes")
        commands.block(*blocked, model=built.path)
        assert (
            client.get("judging/pair", params={"a": blocked[0], "b": blocked[1]}).json()["judged"]["synonyms"] is False
        )
        commands.labels(model=built.path)
        assert capsysbinary.readouterr().out == client.get("labels.csv").content == label_file.path.read_bytes()
        synonyms(model=built.path)
        printed = capsysbinary.readouterr().out.decode()
        assert printed.count("\n") > 1 and "\n{}\t{}\t".format(*blocked) not in printed

    job = built.corpus.job(ModelSettings(labels=read_labels(label_file.path)))
    pairs = {pair[:2]: pair.probability for pair in build(job).synonyms}
    assert pairs["kidney", "renal"] == 1 and not {first, blocked} & pairs.keys()

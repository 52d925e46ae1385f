"""Listing and fetching from a server on loopback and from a folder."""

import base64
import gzip
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate

import pytest

from glassvec.errors import GlassvecError, InputError
from glassvec_services.feed import source as source_module
from glassvec_services.feed.download import checked_records
from glassvec_services.feed.listing import SourceError, parse_checksum, parse_listing, parse_retry_after
from glassvec_services.feed.plan import NlmFile
from glassvec_services.feed.source import open_source
from tests.support.corpora import make_records
from tests.support.mirror import Answer, Mirror, listing

FILE, PATH = NlmFile(26, 1), "baseline/pubmed26n0001.xml.gz"
RECORDS = [replace(record, nlm_file="pubmed26n0001") for record in make_records(5, seed=1)]
MD5 = "0123456789abcdef" * 2


@pytest.fixture
def mirror(tmp_path):
    with closing(Mirror(tmp_path)) as mirror:
        mirror.publish(PATH, RECORDS)
        mirror.publish("updatefiles/pubmed26n0002.xml.gz", [])
        yield mirror


def fetch(source, folder="baseline", file=FILE):
    return checked_records(source.content(folder, file), source.checksum(folder, file), folder, file)


def test_only_numbered_files_are_taken_from_a_listing():
    others = ["README.txt", "pubmed26n0003.xml.gz.md5", "pubmed26n0003_stats.html", "pubmed26n0004.xml.gz.part"]
    others += ["pubmed26n0000.xml.gz", "pubmed26n00005.xml.gz", "xpubmed26n0006.xml.gz", "../../etc/x.xml.gz"]
    page = listing("baseline", ["pubmed26n0001.xml.gz", "../elsewhere/pubmed25n1275.xml.gz", *others])
    assert parse_listing(page, "it") == {(26, 1), (25, 1275)}
    assert parse_listing(listing("baseline", []), "it") == set()


def test_a_listing_cut_anywhere_is_refused():
    page = listing("baseline", ["pubmed26n0001.xml.gz", "pubmed26n0002.xml.gz"])
    for length in range(page.index("</pre>") + len("</pre>")):
        with pytest.raises(SourceError):
            parse_listing(page[:length], "it")


@pytest.mark.parametrize("text", [f"MD5(a.xml.gz)= {MD5}\n", f"MD5 (a) = {MD5.upper()}\r\n", f"{MD5}  a.xml.gz", MD5])
def test_checksum_formats(text):
    assert parse_checksum(text, "it") == MD5


def test_retry_after_is_seconds_or_a_date():
    assert [parse_retry_after(text) for text in ("7", "", "soon", "-1", "9" * 400)] == [7, 0, 0, 0, 86400]
    assert parse_retry_after(formatdate(time.time() + 100, usegmt=True)) == pytest.approx(100, abs=5)
    assert parse_retry_after(formatdate(0, usegmt=True)) == 0


@pytest.mark.parametrize("kind", ["url", "root"])
def test_a_server_and_a_folder_give_the_same(mirror, kind):
    source = open_source(f"{getattr(mirror, kind)}/")
    assert source.list_files() == {(26, 1): "baseline", (26, 2): "updatefiles"}
    assert source.list_files(updates_only=True) == {(26, 2): "updatefiles"}
    assert list(fetch(source)) == RECORDS
    assert list(fetch(source, "updatefiles", NlmFile(26, 2))) == []


def test_a_folder_of_files_holds_updates(mirror):
    source = open_source(str(mirror.root / "baseline"))
    assert source.list_files() == {FILE: "updatefiles"}
    assert list(fetch(source, "updatefiles")) == RECORDS


def test_a_mirror_may_lack_one_folder_but_not_both(mirror):
    mirror.answers["baseline/"] = [Answer(404)]
    assert open_source(mirror.url).list_files() == {(26, 2): "updatefiles"}
    with pytest.raises(SourceError, match="has no folder updatefiles or baseline"):
        open_source(f"{mirror.url}/wrong").list_files()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(503), "answered 503 Service Unavailable"),
        (Answer(body=b"<html><body>Down for maintenance</body></html>"), "not a folder's listing"),
        (Answer(share=0.7), "Cannot get"),
        (Answer(share=0.7, states_length=False), "cut short"),
    ],
)
def test_a_bad_listing_is_not_taken_for_an_empty_folder(mirror, answer, message):
    mirror.answers["baseline/"] = [answer]
    with pytest.raises(SourceError, match=message):
        open_source(mirror.url).list_files()


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (PATH, Answer(share=0.9), "Cannot get"),
        (PATH, Answer(share=0.9, states_length=False), "does not match its MD5"),
        (PATH, Answer(body=b"<html>Busy</html>"), "does not match its MD5"),
        (PATH, Answer(429), "answered 429"),
        (f"{PATH}.md5", Answer(404), "answered 404"),
        (f"{PATH}.md5", Answer(body=b"<html>Busy</html>"), "holds no MD5"),
        (f"{PATH}.md5", Answer(body=MD5.encode()), "does not match its MD5"),
    ],
)
def test_no_record_comes_from_a_bad_download(mirror, path, answer, message):
    mirror.answers[path] = [answer]
    with pytest.raises(SourceError, match=message):
        next(fetch(open_source(mirror.url)))


def test_a_redirect_and_a_file_called_gzip_encoded_are_fine(mirror):
    moved = Answer(302, b"", (("Location", f"/pubmed/{PATH}"),))
    mirror.answers[PATH] = [moved, Answer(headers=(("Content-Encoding", "gzip"),))]
    assert list(fetch(open_source(mirror.url))) == RECORDS


def test_an_endless_file_is_refused(mirror, monkeypatch):
    monkeypatch.setattr(source_module, "_MOST_FILE_BYTES", 100)
    with pytest.raises(SourceError, match="larger than the limit"):
        next(fetch(open_source(mirror.url)))


@pytest.mark.parametrize("content", [[], b"", gzip.compress(b"<PubmedArticleSet><PubmedArticle>")])
def test_an_empty_or_broken_baseline_file_is_an_error_despite_its_md5(mirror, content):
    mirror.publish(PATH, content)
    with pytest.raises(InputError):
        list(fetch(open_source(mirror.url)))


def test_a_password_is_sent_but_never_shown(mirror):
    source = open_source(mirror.url.replace("://", "://ann:s3cret%2F@"))
    source.list_files()
    assert mirror.requests[-1].authorization == f"Basic {base64.b64encode(b'ann:s3cret/').decode()}"
    mirror.answers["updatefiles/"] = [Answer(401)]
    with pytest.raises(SourceError) as refusal:
        source.list_files()
    assert source.name == mirror.url
    assert str(refusal.value) == f"{mirror.url}/updatefiles/ answered 401 Unauthorized."


@pytest.mark.parametrize(
    "given",
    [
        "ftp://ann:s3cret@127.0.0.1/pubmed",
        "ann:s3cret@127.0.0.1/pubmed",
        "http://ann:s3cret/x@127.0.0.1/",
        "http://ann:1/s3cret@127.0.0.1/",
        "http://127.0.0.1/?token=s3cret",
        "http://",
        "no/such/folder",
        "",
    ],
)
def test_a_source_that_cannot_work_is_refused_without_its_password(given):
    with pytest.raises(GlassvecError, match="--source") as refusal:
        open_source(given)
    assert "s3cret" not in str(refusal.value)

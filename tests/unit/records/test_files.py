import bz2
import gzip
import io
import lzma
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from unittest.mock import patch

import pytest
import zstandard

from glassvec.errors import GlassvecError, InputError
from glassvec.records.codec import encode
from glassvec.records.files import find_files, read_records
from glassvec.records.limits import MAX_RECORD
from glassvec.records.record import Record
from glassvec.records.samples import demo_files
from tests.support.nlm import FOOT, HEAD, record_xml, write_nlm_xml

RECORDS = [Record(pmid, f"Title {pmid}", "Text") for pmid in range(1, 1000)]
JSON = b"".join(encode(record) + b"\n" for record in RECORDS)
XML = (HEAD + "".join(map(record_xml, RECORDS)) + FOOT).encode()


@pytest.mark.parametrize("content", [JSON, XML], ids=["json", "xml"])
@pytest.mark.parametrize("module", [gzip, lzma, bz2, zstandard])
def test_compression(read, module, content):
    packed = module.compress(content)
    assert read(packed) == RECORDS
    assert read(module.compress(content[:999]) + module.compress(content[999:])) == RECORDS
    for size in (len(packed) // 2, len(packed) - 1):
        with pytest.raises(InputError, match=r"input: .*cut short"):
            read(packed[:size])


def test_a_wrong_checksum(read):
    with pytest.raises(InputError, match=r"after line \d+: the file is damaged"):
        read(gzip.compress(XML)[:-8] + bytes(8))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (gzip.compress(b" \n"), "empty"),
        (b"1. Nature. 2020.\n\nSome prose.\n", "not PubMed XML, JSON Lines"),
        (b"PK\x03\x04", "archive or a workbook"),
        ("pmid\ttitle\tabstract\n".encode("utf-16"), "save it as UTF-8"),
        ("pmid,title,abstract\n7,T,A\n8,Sjögren,A\n".encode("cp1252"), "line 3: the text is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_not_records(read, content, reason):
    with pytest.raises(InputError, match=reason):
        read(content)


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (HEAD, "x"),
        ('{"title": "', "x"),
        ("PMID- 7\n", " " * 999 + "\n"),
        ('pmid,title,abstract\n"', "x" * 999 + "\n"),
    ],
    ids=["xml", "line", "tagged", "table"],
)
def test_the_limit_on_a_record(read, start, filler):
    with pytest.raises(InputError, match="limit of 32 MB"):
        read(start + filler * (MAX_RECORD // len(filler) + 1000))


def test_the_limit_on_expansion(read):
    with pytest.raises(InputError, match="expands more than 200 times"):
        read(zstandard.compress(JSON + (b" " * 9999 + b"\n") * 6000))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(JSON + b"{"))))
    [path] = find_files([Path("-")])
    records = []
    with pytest.raises(InputError, match=r"^standard input: line 1000: .*record 999, PMID 999"):
        records.extend(read_records(path))
    assert records == RECORDS


def test_records_come_before_the_file_is_all_read(tmp_path):
    path = write_nlm_xml(tmp_path / "many.xml", RECORDS * 20)
    steps = []
    assert next(read_records(path, progress=steps.append)) == RECORDS[0]
    assert sum(steps) < path.stat().st_size / 2


def test_numbered_files(tmp_path):
    path = write_nlm_xml(tmp_path / "pubmed26n1335.xml.gz", [Record(7, deleted=True)])
    assert list(read_records(path)) == [Record(7, deleted=True, nlm_file="pubmed26n1335")]
    assert list(read_records(write_nlm_xml(path, []))) == []


def test_a_folder(tmp_path, caplog):
    wanted = ["z/pubmed25n1400.xml", "base/pubmed26n0002.xml.gz", "a/pubmed26n1335.xml.gz", "p2.txt", "p10"]
    others = [
        "a/pubmed26n1335.xml.gz.md5",
        "a/pubmed26n1335_stats.html",
        "README.txt",
        ".b/c.xml",
        "d.xml.part",
    ]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(JSON)
    (tmp_path / "sources.tsv").write_text("file\torigin\n")
    assert find_files([tmp_path]) == [tmp_path / name for name in wanted]
    assert "sources.tsv" in caplog.text
    assert find_files(sorted((tmp_path / "a").iterdir())) == [tmp_path / wanted[2]]


def test_a_damaged_file_in_a_folder_is_not_passed_over(tmp_path):
    (tmp_path / "a.xml.gz").touch()
    (tmp_path / "b.csv").write_text("pmid,title,abstract\n7,One, two,A\n")
    assert find_files([tmp_path]) == [tmp_path / "a.xml.gz", tmp_path / "b.csv"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="no record files"):
        find_files([tmp_path])
    with pytest.raises(InputError, match="absent: no such file"):
        find_files([tmp_path / "absent"])
    with pytest.raises(InputError, match="absent: cannot be opened"):
        next(read_records(tmp_path / "absent"))


def test_the_demo_files_need_their_extra():
    with (
        patch.object(metadata, "files", side_effect=metadata.PackageNotFoundError),
        pytest.raises(GlassvecError, match="`demo` extra"),
    ):
        demo_files()


def test_importing_loads_nothing_heavy():
    code = "import sys, glassvec.records.files; print({'numpy', 'numba', 'lxml', 'isal'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

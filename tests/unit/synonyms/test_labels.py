"""The labels that are shipped, and those that a user brings."""

import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from glassvec.errors import InputError
from glassvec.synonyms.forms import as_term
from glassvec.synonyms.kinds import KINDS
from glassvec.synonyms.labels import group_of, shipped_labels
from glassvec.synonyms.user_labels import answers_in, read_labels


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["fit", "test"])
def test_the_stem_decides_the_part_of_a_shipped_label(kind, part):
    pairs = shipped_labels(kind, part)
    assert len(pairs) > 100
    thirds = {xxhash.xxh3_64_intdigest(group_of(kind, pair).encode()) % 3 for pair in pairs}
    assert thirds == {"test": {0}, "fit": {1, 2}}[part]
    assert all(one < other for one, other in pairs)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (file := tmp_path / "labels.tsv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(file)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "heart attack\tmi\t1\nil-2\til-4\t0\n",
        "\ufeffterm1\tterm2\tlabel\r\nMI\tHeart-attack\tYes\r\n\r\n IL-2 \tIL‑4\tNO",
        "Our list;;\n;;\nTerm 1;Term 2;Synonyms?\nmi;heart attack;1,0\nil-4;il-2;0,0\n;;\n",
        '"heart attack", "mi", TRUE\r"il-2", "il-4", FALSE\r"il-4", "il-2", FALSE\r',
        "# checked in May\nheart attack\tmi\t1\tobviously\nil-2\til-4\t0\nT-cell\tT cell\t1\n",
        "heart attack\tmi\t1\nterm1\tterm2\tlabel\nil-2\til-4\t0\n",
        "term1,term2,label\nheart attack,mi,1\nlabel,term1,term2\n0,il-2,il-4\n",
        "label\tterm1\tterm2\tkind\ny\theart attack\tmi\tx\n\tnot\tjudged\tx\nn\til-2\til-4\tx\n",
    ],
)
def test_a_file_as_people_save_it(read, content):
    assert read(content) == {"heart attack\tmi\t1", "il-2\til-4\t0"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\t1\nc\td\tmaybe\n", "line 2: the label must be 1, 0, yes, no or antonyms, not 'maybe'"),
        ("tumor\ttumors\n", "line 1: the label must be"),
        ("term1\tterm2\tprobability\tkind\ntumor\ttumors\t0.98\tsame-stem\n", "line 1: the label must be"),
        ('term1,term2,label,judge\na,b,"yes\n",one\n', "line 2: a cell holds a line break"),
        ("term1,term2,label,judge\na,b,yes,=A1\n", "line 2: A judge's name starts with"),
        ("a\t--\t1\n", "line 1: a term is missing"),
        ("a\tb\t1\nB\tA\t0\n", "lines 1 and 2 disagree about a and b"),
        ("a\tb\t1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv"):
        read_labels(tmp_path / "absent.tsv")


def test_a_no_outweighs_a_yes_in_the_settings():
    assert answers_in(["b\ta\t1", "A\tB\t0", "c\tC\t1"]) == {("a", "b"): False}


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_a_typed_term_is_safe_in_a_key_and_a_table(text):
    assert not set(as_term(text)) & set("\t\n\r|")

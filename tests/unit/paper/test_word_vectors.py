"""Word vector files, as gensim and others write them."""

import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from glassvec.errors import InputError
from glassvec.synonyms.word_vectors import cosines, read_vectors
from glassvec.training.output import write_vectors

WORDS = ["naïve", *(f"word{number}" for number in range(3000))]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 100)).astype(np.float32)
"""Over a megabyte, so that rows lie across the reader's chunks."""


@pytest.mark.parametrize(
    ("name", "options"), [("v.txt", {}), ("v.bin.gz", {"binary": True}), ("glove.txt", {"write_header": False})]
)
def test_reads_what_gensim_writes(tmp_path, name, options):
    theirs = KeyedVectors(100)
    theirs.add_vectors(WORDS, VECTORS)
    theirs.save_word2vec_format(tmp_path / name, **options)
    found = read_vectors(tmp_path / name, [*WORDS[:-1], "absent"])
    assert list(found) == WORDS[:-1]
    assert np.array_equal(list(found.values()), VECTORS[:-1])


@pytest.mark.parametrize("binary", [True, False])
def test_gensim_reads_what_we_write(tmp_path, binary):
    with (tmp_path / "v").open("wb") as file:
        write_vectors(file, WORDS[:50], VECTORS[:50], binary=binary)
    assert np.array_equal(KeyedVectors.load_word2vec_format(tmp_path / "v", binary=binary)[WORDS[:50]], VECTORS[:50])
    assert np.array_equal(list(read_vectors(tmp_path / "v", WORDS).values()), VECTORS[:50])


def test_cosines_of_words_and_phrases(tmp_path):
    rows = (
        "\ufeff6 2\r\nrenal 3 0 \r\nrenal failure 9 1\r\nfailure 0 4\r\nDNA 0 -1\r\nRENAL 1e0 1\r\nnothing 0 0\r\n\r\n"
    )
    (tmp_path / "v").write_text(rows, newline="")
    pairs = [("renal failure", "renal"), ("dna", "failure"), ("renal", "dna"), ("renal", "nothing"), ("renal", "x")]
    assert cosines(tmp_path / "v", pairs) == pytest.approx(dict(zip(pairs, [0.6, -1, 0], strict=False)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not in word2vec's format"),
        (b"term1\tterm2\n", "not in word2vec's format"),
        (b"3 2\na 1 2\nb 1 2\n", "holds 2 words where its first line says 3"),
        (b"2 2\nb 1 2\na 1\n", "the vector of 'a' is not 2 numbers"),
        (b"2 2\nb 1 2\na 1 nan\n", "the vector of 'a' is not 2 numbers"),
        (b"2 2\nb 1 2\na 1,5 2\n", "the vector of 'a' is not 2 numbers"),
        (b"1 2\na \0\0\0\0\0", "holds 0 words"),
        (gzip.compress(b"1 2\na 1 2\n")[:-9], "cut short"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, content, message):
    (tmp_path / "faulty").write_bytes(content)
    with pytest.raises(InputError, match=f"faulty: .*{message}"):
        read_vectors(tmp_path / "faulty", ["a"])

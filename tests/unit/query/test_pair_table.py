import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassvec.errors import InputError
from glassvec.query.pair_table import read_pair_table

CELL = st.text('ab,;"| é', max_size=6).map(lambda text: " ".join(f"x{text}".split()))


@given(st.lists(st.tuples(CELL, CELL), max_size=5), st.sampled_from("\t,;|"), st.booleans(), st.booleans())
def test_a_table_as_a_spreadsheet_saves_it(tmp_path_factory, pairs, separator, has_title, quotes_all):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL)
    writer.writerows([["My pairs", "", ""], []] * has_title + [["Note", "Term 2", "TERM_1", ""]])
    writer.writerows(row for one, other in pairs for row in (["", other, one, ""], ["", "", ""]))
    file = tmp_path_factory.getbasetemp() / "pairs.csv"
    file.write_text(text.getvalue(), "utf-8-sig", newline="")
    table = read_pair_table(file)
    assert (table.header, table.pairs) == (["Note", "Term 2", "TERM_1"], pairs)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"cell\tlung\n", "no header"),
        (b"term1,term2\ncancer, lung,tumor\n", "row 2 has 3 cells"),
        (b"term1\tterm2\ncell lung\n", "row 2 has 1 cells"),
        (b'term1,term2\n"cell,lung\n', "end of data"),
        (b"term1\tterm2\ncaf\xe9\ttea\n", "UTF-8"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, content, words):
    (tmp_path / "pairs.tsv").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_pair_table(tmp_path / "pairs.tsv")

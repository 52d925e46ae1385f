"""Writing a table piece by piece, as Parquet or TSV."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glassvec.export.names import Format

CREDIT = "Courtesy of the U.S. National Library of Medicine, which does not endorse glassvec."
_GROUP_BYTES = 32 * 2**20


class Table(NamedTuple):
    schema: pa.Schema
    pieces: Iterable[pa.Table]


def write(file: Path, table: Table, format: Format) -> int:
    """Returns the number of rows."""
    rows = 0
    if format == "parquet":
        with pq.ParquetWriter(file, table.schema.with_metadata({"credit": CREDIT}), compression="zstd") as writer:
            for group in _gathered(table.pieces):
                writer.write_table(group)
                rows += len(group)
        return rows
    with file.open("wb") as out:
        return write_tsv(out, table)


def write_tsv(out: BinaryIO, table: Table) -> int:
    rows = 0
    out.write(("\t".join(table.schema.names) + "\n").encode())
    for piece in filter(len, table.pieces):
        cells = [_cells(column.combine_chunks()).fill_null("") for column in piece.columns]
        lines = pa.ListArray.from_arrays([0, len(piece)], pc.binary_join_element_wise(*cells, "\t"))
        out.writelines([pc.binary_join(lines, "\n")[0].as_buffer(), b"\n"])
        rows += len(piece)
    return rows


def _gathered(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Small row groups compress badly, and each adds to what the writer holds until the end."""
    waiting, size = [], 0
    for piece in filter(len, pieces):
        waiting.append(piece)
        if (size := size + piece.nbytes) >= _GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


def _cells(column: pa.Array) -> pa.Array:
    """A list is written as JSON. Text that a spreadsheet would take for a formula gets an apostrophe."""
    if pa.types.is_list(column.type):
        items = column.values
        if pa.types.is_string(items.type):
            coded = items.dictionary_encode()  # Terms repeat, so each is escaped once.
            escaped = pc.replace_substring_regex(_one_line(coded.dictionary), r'["\\]', r"\\\0")
            items = _between('"', escaped, '"').take(coded.indices)
        return _between("[", pc.binary_join(pa.ListArray.from_arrays(column.offsets, items.cast("string")), ","), "]")
    if pa.types.is_string(column.type):
        return pc.replace_substring_regex(_one_line(column), r'^ *[-=+@"]', r"'\0")
    return column.cast("string")


def _one_line(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"[\x00-\x1f]", " ")


def _between(left: str, texts: pa.Array, right: str) -> pa.Array:
    return pc.binary_join_element_wise(left, texts, right, "")

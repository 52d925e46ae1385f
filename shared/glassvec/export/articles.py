"""The tables about articles. One of vectors has a row for each message that a subscriber would hold."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from glassvec import embedding
from glassvec.batch import Corpus
from glassvec.errors import InputError
from glassvec.export.tables import Table
from glassvec.export.terms import SPARSE_COLUMNS
from glassvec.messages import VectorKind
from glassvec.progress import Progress
from glassvec.query.similar import Alike


def vector_table(kind: VectorKind, messages: Iterable[list[bytes]], space: str | None = None) -> Table:
    """With `space`, vectors of other id spaces are left out."""
    is_dense = kind == "pvtopic"
    schema = pa.schema(
        {"pmid": pa.int64(), "model": pa.string() if is_dense else pa.int64(), "space": pa.string()}
        | {"year": pa.int32(), "retracted": pa.bool_()}
        | {name: column for name, column in SPARSE_COLUMNS.items() if name == "weights" or not is_dense}
    )
    options = json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")

    def piece(some: list[bytes]) -> pa.Table:
        try:
            table = json.read_json(pa.BufferReader(b"\n".join(some)), parse_options=options)
        except pa.ArrowInvalid as error:
            raise InputError(f"A message among the {kind} vectors is not one of glassvec's: {error}") from None
        return table.filter(pc.field("space") == space) if space else table

    return Table(schema, map(piece, filter(None, messages)))


def embedded(source: embedding.Source, corpus: Corpus, kind: VectorKind, progress: Progress) -> Iterator[list[bytes]]:
    for results in corpus.embedded(source, kind, progress):
        yield [result for result in results if isinstance(result, bytes)]


def alike_table(pairs: Iterable[Alike]) -> Table:
    schema = pa.schema(
        {"pmid1": pa.int64(), "pmid2": pa.int64(), "score": pa.float64()}
        | dict.fromkeys(["terms", "title1", "title2"], pa.string())
    )
    rows = (
        (one.pmid or None, other.pmid or None, score, ", ".join(terms), one.title, other.title)
        for one, other, score, terms in pairs
    )
    return Table(schema, [pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)])

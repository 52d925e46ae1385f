"""The data sets about terms. Their rows are in the order of ids."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from glassvec.arrays import Array, starts_of
from glassvec.export.nearest import METRICS, Nearest
from glassvec.export.tables import Table
from glassvec.model.stored import StoredModel
from glassvec.parallel import in_threads
from glassvec.progress import Progress
from glassvec.query.model import Model
from glassvec.query.terms import DECIMALS
from glassvec.synonyms.pairs import Pair

_TERMS_A_PIECE = 128
SPARSE_COLUMNS = {"ids": pa.list_(pa.int32()), "terms": pa.list_(pa.string()), "weights": pa.list_(pa.float64())}


class TermTables:
    def __init__(self, stored: StoredModel, progress: Progress, *, basic: bool) -> None:
        self._terms = terms = Model(stored).terms(basic=basic)
        self._names, self._progress = pa.array(terms.vocabulary.terms, pa.string()), progress
        self._in_use = np.array(sorted(terms.vocabulary.ids.values()), np.int64)

    def vocabulary(self) -> Table:
        schema = pa.schema({"id": pa.int32(), "term": pa.string(), "kind": pa.string(), "articles": pa.int64()})

        def columns(ids: Array) -> list[object]:
            described = list(map(self._terms.lookup.describe, ids.tolist()))
            return [[getattr(term, name) for term in described] for name in schema.names]

        return self._table("vocabulary", schema, columns)

    def vectors(self) -> Table:
        def columns(ids: Array) -> list[object]:
            vectors = list(map(self._terms.similarity.vector, ids.tolist()))
            starts = starts_of(np.array([len(vector.ids) for vector in vectors])).astype(np.int32)
            dimensions, weights = map(np.concatenate, zip(*vectors, strict=True))
            lists = dimensions.astype(np.int32), self._names.take(dimensions), weights.round(DECIMALS)
            return [ids, self._names.take(ids), *(pa.ListArray.from_arrays(starts, values) for values in lists)]

        return self._table("term vectors", pa.schema({"id": pa.int32(), "term": pa.string()} | SPARSE_COLUMNS), columns)

    def scores(self, top: int) -> Table:
        """A row, with every metric, for each term that is among another's nearest by any of them."""
        nearest = Nearest(self._terms, top)

        def columns(ids: Array) -> list[object]:
            others, scores = zip(*nearest.of(ids), strict=True)
            pairs = np.repeat(ids, list(map(len, others))), np.concatenate(others)
            return [*map(self._names.take, pairs), *np.concatenate(scores, axis=1)]

        schema = pa.schema(dict.fromkeys(["term1", "term2"], pa.string()) | dict.fromkeys(METRICS, pa.float64()))
        return self._table("term scores", schema, columns)

    def _table(self, name: str, schema: pa.Schema, columns: Callable[[Array], list[object]]) -> Table:
        def pieces() -> Iterator[pa.Table]:
            parts = [self._in_use[at : at + _TERMS_A_PIECE] for at in range(0, len(self._in_use), _TERMS_A_PIECE)]
            with self._progress(name, len(self._in_use)) as advance:
                for ids, piece in zip(parts, in_threads(columns, parts), strict=True):
                    yield pa.table(piece, schema=schema)
                    advance(len(ids))

        return Table(schema, pieces())


def synonym_table(pairs: Sequence[Pair]) -> Table:
    schema = pa.schema({name: pa.float64() if name == "probability" else pa.string() for name in Pair._fields})
    return Table(schema, [pa.Table.from_pylist([pair._asdict() for pair in sorted(pairs)], schema)])

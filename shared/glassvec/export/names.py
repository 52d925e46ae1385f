"""The names of data sets and formats, for a command line that must start quickly."""

from typing import Literal, get_args

from glassvec.messages import VECTOR_KINDS, VectorKind

Format = Literal["parquet", "tsv"]
DataSet = Literal[
    "vocabulary",
    "term-vectors",
    "term-scores",
    "implicit-vectors",
    "search-vectors",
    "pvtopic-vectors",
    "synonyms",
    "model",
]
DATA_SETS: tuple[DataSet, ...] = get_args(DataSet)
TERM_SETS = DATA_SETS[:3]
ARTICLE_SETS: dict[DataSet, VectorKind] = {
    name: kind for name in DATA_SETS for kind in VECTOR_KINDS if name == f"{kind}-vectors"
}

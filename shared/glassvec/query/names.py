"""The names of the term metrics, for interfaces that must start before a model is loaded."""

from typing import Literal

Metric = Literal["network", "cosine", "weighted", "shared", "direct"]
FileMetric = Literal[Metric, "word2vec"]
"""With the one that needs a file of word vectors."""
DEFAULT_METRIC: Metric = "network"

"""The names of the term metrics, for interfaces that must start before a model is loaded."""

from typing import Literal

Metric = Literal["cosine", "weighted", "shared", "direct"]
DEFAULT_METRIC: Metric = "cosine"

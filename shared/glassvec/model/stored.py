"""A finished model with everything that goes with it, wherever it is kept."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson

from glassvec.arrays import Arrays, unpack
from glassvec.synonyms.pairs import Pair

if TYPE_CHECKING:
    from glassvec.model.model import TermModel

SYNONYMS, DOSSIER = "synonyms", "synonym dossier"
COMMON_TERMS = "common terms"


class StoredModel:
    """A model's parts are the packed values that its refresh kept. Each is read when it is first needed."""

    def __init__(self, summary: dict[str, Any], load: "Callable[[], TermModel]", read: Callable[[str], bytes]) -> None:
        self.summary, self._load, self.read = summary, load, read

    def part(self, name: str) -> Arrays:
        return unpack(self.read(name))

    @cached_property
    def model(self) -> "TermModel":
        return self._load()

    @cached_property
    def synonyms(self) -> list[Pair]:
        return [Pair(*pair) for pair in orjson.loads(self.part(SYNONYMS)["json"].tobytes())]

    @cached_property
    def dossier(self) -> Arrays:
        """The evidence for the synonyms, as `glassvec.synonyms.dossier.look_up` takes it."""
        return self.part(DOSSIER)

    def part_names(self) -> Iterator[str]:
        """The parts that answer queries. The others serve only the next refresh."""
        yield from (SYNONYMS, DOSSIER, COMMON_TERMS)
        if not self.model.settings.basic:
            yield from ("basic/vocabulary", *vector_names(self.part, "basic"))
        for matrix in ["basic"] if self.model.settings.basic else ["basic", "full"]:
            yield from (f"{matrix}/layout", f"{matrix}/expected")
            yield from (block_name(matrix, first) for first in self.part(f"{matrix}/layout")["edges"].tolist())


def block_name(matrix: str, first: int) -> str:
    return f"{matrix}/block/{first}"


def vectors_name(matrix: str, piece: int) -> str:
    return f"{matrix}/vectors/{piece}"


def vector_names(part: Callable[[str], Arrays], matrix: str) -> list[str]:
    """Term vectors stay in the pieces in which they were ranked."""
    return [vectors_name(matrix, piece) for piece in range(part(f"{matrix}/layout")["pieces"])]

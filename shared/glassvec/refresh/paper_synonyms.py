"""The second paper's two sources of pairs in a refresh: word vectors and MeSH."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import xxhash

from glassvec.errors import InputError
from glassvec.model.census import SPELLED, Census
from glassvec.model.settings import ModelSettings
from glassvec.synonyms import mesh, paper
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.pairs import Pair
from glassvec.synonyms.user_labels import answers_in
from glassvec.text.strings import Strings, numbering_of

log = logging.getLogger("glassvec")


def with_word_vectors(settings: ModelSettings, file: Path) -> ModelSettings:
    """Refuses a file that no refresh could use, before anything has started."""
    if not file.is_file():
        raise InputError(f"{file}: no such plain file. Word vectors are read again at each refresh.")
    paper.probabilities(file, [], answers_in(settings.labels))
    return replace(settings, word_vectors=str(file.absolute()), word_vectors_digest=_digest(file))


def by_word_vectors(evidence: Evidence, settings: ModelSettings) -> list[Pair]:
    """The same-stem pairs of the paper's pipeline."""
    file = Path(str(settings.word_vectors))
    pairs = paper.synonyms(evidence, file, answers_in(settings.labels))
    # No error: a refresh that was cut must be finished, and the earlier content may be gone for good.
    if _digest(file) != settings.word_vectors_digest:
        log.warning("%s has changed since this refresh's settings were read. Its new vectors are used.", file)
    return pairs


def with_mesh(pairs: Iterable[Pair], census: Census, settings: ModelSettings) -> list[Pair]:
    """In order of their terms. A pair that MeSH lists is of its kind, whatever it scored."""
    found = {pair[:2]: pair for pair in pairs}
    if settings.mesh:
        listed = [line.split("\t") for line in settings.mesh]
        words = numbering_of(Strings.of(chain.from_iterable(listed)))
        spelled = set(census.words[(words.find(census.words) >= 0) & (census.counts[:, SPELLED] > 0)].decoded())
        for one, other in listed:
            if one in spelled and other in spelled:
                found[one, other] = Pair(one, other, mesh.PROBABILITY, mesh.KIND)
    return sorted(found.values())


def _digest(file: Path) -> str:
    digest = xxhash.xxh3_128()
    with file.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()

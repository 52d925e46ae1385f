"""The counts and measures behind each scored candidate, kept so that looking one up needs no scan."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glassvec.arrays import Array, Arrays, from_lines, to_lines
from glassvec.synonyms.evidence import Evidence
from glassvec.synonyms.forms import as_term
from glassvec.synonyms.scan import MEETINGS, USES


def dossier_of(kind: str, evidence: Evidence, measures: Arrays, scores: Array, probabilities: Array) -> Arrays:
    """One kind's part. The parts of several kinds have no name in common."""
    numbers = {name: values for name, values in measures.items() if values.dtype.kind != "U"}
    pairs = evidence.candidates
    arrays = {
        "terms": pairs.terms.lines(),
        "pairs": np.stack([pairs.first, pairs.second]),
        "uses": evidence.uses.T.astype(np.uint32),
        "meetings": evidence.meetings.T.astype(np.uint32),
        "scores": np.stack([scores, probabilities]).astype(np.float32),
        "names": from_lines(numbers),
        "measures": np.array(list(numbers.values()), np.float16),
    }
    return {f"{kind}/{name}": array for name, array in arrays.items()}


def look_up(dossier: Arrays, term: str, other: str | None = None) -> list[dict[str, Any]]:
    """The candidates that hold the term, or both terms, likeliest first and ready to be written as JSON.

    The probability is the scorer's own, before rounding and before a user's label overrides it.
    """
    wanted = [as_term(text) for text in (term, other) if text is not None]
    kinds = dict.fromkeys(name.partition("/")[0] for name in dossier)
    found = [entry for kind in kinds for entry in _entries(dossier, kind, wanted)]
    return sorted(found, key=lambda entry: (-entry["probability"], entry["term1"], entry["term2"]))


def article_counts(dossier: Arrays) -> dict[str, int]:
    """How many of the scanned articles hold each term."""
    counts: dict[str, int] = {}
    for kind in (name.removesuffix("/terms") for name in dossier if name.endswith("/terms")):
        articles = dossier[f"{kind}/uses"][USES.index("articles")]
        counts.update(zip(to_lines(dossier[f"{kind}/terms"]), articles.tolist(), strict=True))
    return counts


def _entries(dossier: Arrays, kind: str, wanted: list[str]) -> Iterator[dict[str, Any]]:
    part = {name.partition("/")[2]: array for name, array in dossier.items() if name.startswith(f"{kind}/")}
    terms = to_lines(part["terms"])
    if not set(wanted) <= set(terms):
        return
    holding = [(part["pairs"] == terms.index(term)).any(axis=0) for term in wanted]
    for row in np.flatnonzero(np.all(holding, axis=0)):
        first, second = part["pairs"][:, row]
        score, probability = part["scores"][:, row].tolist()
        measures = (round(value, 3) for value in part["measures"][:, row].tolist())
        yield {
            "term1": terms[first],
            "term2": terms[second],
            "kind": kind,
            "probability": round(probability, 4),
            "score": round(score, 3),
            "terms": dict(zip(USES, part["uses"][:, [first, second]].tolist(), strict=True)),
            "articles": dict(zip(MEETINGS, part["meetings"][:, row].tolist(), strict=True)),
            "measures": dict(zip(to_lines(part["names"]), measures, strict=True)),
        }

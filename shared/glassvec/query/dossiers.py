"""Each term's own part of the synonym dossier, which is quick to look it up in."""

import numpy as np

from glassvec.arrays import Arrays, from_lines, to_lines


class Dossiers:
    def __init__(self, whole: Arrays) -> None:
        self._whole = whole
        self._terms = {name.partition("/")[0]: to_lines(whole[name]) for name in whole if name.endswith("/terms")}
        self._numbers = {kind: {term: n for n, term in enumerate(terms)} for kind, terms in self._terms.items()}

    def of(self, term: str) -> Arrays:
        """A dossier of the candidates that hold the term, as pairs spell it."""
        own: Arrays = {}
        for kind, numbers in self._numbers.items():
            if term in numbers:
                pairs = self._whole[f"{kind}/pairs"]
                rows = np.flatnonzero((pairs[0] == numbers[term]) | (pairs[1] == numbers[term]))
                held, places = np.unique(pairs[:, rows], return_inverse=True)
                own |= {
                    f"{kind}/terms": from_lines(self._terms[kind][n] for n in held.tolist()),
                    f"{kind}/pairs": places.reshape(2, -1),
                    f"{kind}/uses": self._whole[f"{kind}/uses"][:, held],
                    f"{kind}/names": self._whole[f"{kind}/names"],
                }
                for name in ("meetings", "scores", "measures"):
                    own[f"{kind}/{name}"] = self._whole[f"{kind}/{name}"][:, rows]
        return own

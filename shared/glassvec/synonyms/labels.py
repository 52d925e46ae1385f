"""Labelled pairs: would someone searching for one term want the articles that hold the other?"""

import csv
from importlib.resources import files

from glassvec.synonyms.candidates import Terms, sides_of
from glassvec.synonyms.same_stem import stems_of
from glassvec.synonyms.substitutes import substitutions


def shipped_labels(kind: str, part: str | None) -> dict[Terms, bool]:
    """Candidates that a language model labelled without seeing their scores.

    The parts are `fit`; `test`, random candidates of other stems, which no fitting or tuning may see; `spent`,
    which tested an earlier scorer; and the rest, which come from what some corpus or survey publishes.
    None stands for every part.
    """
    lines = files("glassvec.synonyms").joinpath("model_labelled.tsv").read_text("utf-8").splitlines()
    return {
        (row["term1"], row["term2"]): row["synonyms"] == "1"
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        if row["kind"] == kind and part in (row["part"], None)
    }


def group_of(kind: str, pair: Terms) -> str:
    """The stem that puts a pair in a part, and in a fold. Phrases go by the words in which they differ."""
    if kind == "abbreviation":
        return min(pair, key=len).removesuffix("s")
    terms = [side.decoded()[0] for side in substitutions(sides_of([pair]))] if kind == "multi-word" else pair
    return min(stems_of([term.replace(" ", "") for term in terms]))

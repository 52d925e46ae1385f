"""Labelled pairs: would someone searching for one term want the articles that hold the other?"""

import csv
from importlib.resources import files


def shipped_labels(kind: str, part: str) -> dict[tuple[str, str], bool]:
    """Random candidates, labelled by a language model that did not see their scores.

    The part is `fit`, or `test` for those that no fitting or tuning may see. A stem lies in one part only.
    """
    lines = files("glassvec.synonyms").joinpath("model_labelled.tsv").read_text("utf-8").splitlines()
    return {
        (row["term1"], row["term2"]): row["synonyms"] == "1"
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        if (row["kind"], row["part"]) == (kind, part)
    }

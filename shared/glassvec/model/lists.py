"""The word lists that a user can bring."""

import csv
import lzma
import re
from collections import Counter
from pathlib import Path

from glassvec.errors import InputError
from glassvec.model.settings import PAPER_THRESHOLDS


def read_stopwords(file: Path) -> frozenset[str]:
    """Words on lines of their own, or with spaces, commas or semicolons between. `#` starts a comment."""
    lines = _lines(file)
    if not any(map(str.strip, lines)):
        raise InputError(f"{file}: the file is empty. To use no stop list, give one that holds only a # line.")
    text = " ".join(line.partition("#")[0] for line in lines)
    return frozenset(re.findall(r'[^\s,;"]+', text.lower().replace("’", "'")))


def read_abbreviations(file: Path) -> frozenset[str]:
    """The abbreviations in capitals that ADAM lists in 25 or more articles, in lower case.

    A row has the abbreviation first and a count last. The counts of an abbreviation's senses add up.
    """
    lines = [line for line in _lines(file) if not line.startswith("#")]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    counts: Counter[str] = Counter()
    for row in csv.reader(lines, delimiter=separator, quoting=quoting):  # type: ignore[arg-type]
        cells = [cell for cell in (cell.strip(' "') for cell in row) if cell]
        count = re.fullmatch(r"(\d{1,3}(?:[,.\s]\d{3})+|\d+)(?:[.,]0{1,2})?", cells[-1]) if cells[1:] else None
        if count:
            counts[cells[0]] += int(re.sub(r"\D", "", count[1]))
        elif counts and cells:
            raise InputError(f"{file}: the row of {cells[0][:40]!r} does not end in a count.")
    listed = (name for name, count in counts.items() if count >= PAPER_THRESHOLDS.definitions)
    if not (abbreviations := frozenset(name.lower() for name in listed if name.isupper())):
        raise InputError(
            f"{file}: no abbreviation in capitals is counted {PAPER_THRESHOLDS.definitions} times. "
            "Rows need the abbreviation first and its count last, as in ADAM."
        )
    return abbreviations


def _lines(file: Path) -> list[str]:
    try:
        with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8-sig") as text:
            return list(text)
    except UnicodeError:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or error}") from None

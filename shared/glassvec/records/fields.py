"""The bounds of a record's fields, which are the same for every file and message."""

import re
import reprlib

from glassvec.errors import InputError
from glassvec.records.limits import MAX_TEXT
from glassvec.records.record import NO_PMID

NLM_FILE = re.compile(r"pubmed[0-9]{2}n[0-9]{4}")

# Data frames write whole numbers as 2019.0 once their column has a gap.
_DIGITS = re.compile(r"\s*([0-9]{1,30})(?:\.0+)?\s*")


def as_pmid(value: object) -> int:
    if value is None:
        raise InputError("the record has no PMID")
    return _whole_number(value, "PMID", 2**63)


def id_as_pmid(text: str, need_pmid: bool) -> int:
    """An id of the user's choosing, such as `doc7`, is no fault where no PMID is needed."""
    text = re.sub(r"(?i)^PMID:? *", "", text)
    try:
        return as_pmid(text or None)
    except InputError:
        if need_pmid:
            raise
        return NO_PMID


def as_year(value: object) -> int | None:
    return None if value is None or value == "" else _whole_number(value, "year", 10_000)


def as_version(value: object) -> int:
    return 1 if value is None or value == "" else _whole_number(value, "version", 65_536)


def as_nlm_file(value: object) -> str | None:
    if value is None or (isinstance(value, str) and NLM_FILE.fullmatch(value)):
        return value
    raise InputError(f"nlm_file must be a name like pubmed26n1335, not {shown(value)}")


def check_length(title: str, abstract: str) -> None:
    if (length := len(title) + len(abstract)) > MAX_TEXT:
        raise InputError(f"title and abstract have {length:,} characters; the limit is {MAX_TEXT:,}")


def shown(value: object) -> str:
    """A value from the input, short enough for a one-line message."""
    return reprlib.repr(value)


def _whole_number(value: object, name: str, bound: int) -> int:
    number = 0
    if type(value) is int:
        number = value
    elif type(value) is str and (digits := _DIGITS.fullmatch(value)):
        number = int(digits[1])
    elif type(value) is float and value.is_integer() and value < 2**53:
        number = int(value)
    if not 0 < number < bound:
        wanted = f"under {bound}" if number >= bound else "a positive whole number in plain digits"
        raise InputError(f"the {name} must be {wanted}, not {shown(value)}")
    return number

"""A record as JSON: the messages of `glassvec.records` and the lines of a JSON Lines file."""

from typing import Any

import orjson

from glassvec.errors import InputError
from glassvec.records.fields import as_nlm_file, as_pmid, as_version, as_year, check_length, shown
from glassvec.records.record import NO_PMID, Record

_KEYS = frozenset({"pmid", "title", "abstract", "year", "retracted", "deleted", "version", "nlm_file"})


def encode(record: Record) -> bytes:
    message: dict[str, object] = {"pmid": None if record.pmid == NO_PMID else record.pmid}
    if record.deleted:
        message["deleted"] = True
    else:
        message["title"] = record.title
        message["abstract"] = record.abstract
        message["year"] = record.year
        message["retracted"] = record.retracted
    message["version"] = record.version
    if record.nlm_file is not None:
        message["nlm_file"] = record.nlm_file
    return orjson.dumps(message)


def decode(data: bytes | str, *, need_pmid: bool = True) -> Record:
    """The record in a message, with its text as sent. Anything else raises InputError."""
    try:
        message = orjson.loads(data)  # It also refuses bad UTF-8, lone surrogates and deep nesting.
    except orjson.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} (character {error.pos + 1})") from None
    if not isinstance(message, dict):
        raise InputError(f"a record must be a JSON object, not {shown(message)}")
    if not _KEYS.issuperset(message):
        # Passing over "Abstract" as an unknown key would blank the abstract.
        message = {key.strip().lower(): value for key, value in message.items()} | message

    deleted = _flag(message, "deleted")
    given = message.get("pmid")
    pmid = NO_PMID if given in (None, "") and not (need_pmid or deleted) else as_pmid(given)
    version, nlm_file = as_version(message.get("version")), as_nlm_file(message.get("nlm_file"))
    if deleted:
        return Record(pmid, deleted=True, version=version, nlm_file=nlm_file)
    if "title" not in message and "abstract" not in message:
        raise InputError('a record needs "title" or "abstract", or "deleted": true')
    title, abstract = _text(message, "title"), _text(message, "abstract")
    check_length(title, abstract)
    year, retracted = as_year(message.get("year")), _flag(message, "retracted")
    return Record(pmid, title, abstract, year, retracted, False, version, nlm_file)


def _flag(message: dict[str, Any], key: str) -> bool:
    value = message.get(key)
    if value is None or isinstance(value, bool):
        return bool(value)
    raise InputError(f'"{key}" must be true or false, not {shown(value)}')


def _text(message: dict[str, Any], key: str) -> str:
    value = message.get(key)
    if value is None or isinstance(value, str):
        return value or ""
    raise InputError(f'"{key}" must be a string, not {shown(value)}')

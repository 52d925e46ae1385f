"""Singular-plural pairs from NLM's Medical Subject Headings: a heading of one word, and one of its entry terms."""

from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path

from lxml import etree

from glassvec.errors import InputError
from glassvec.records.source import Lines, open_bytes
from glassvec.synonyms.inflection import IRREGULAR_PLURALS
from glassvec.synonyms.same_stem import SHORTEST_WORD
from glassvec.text.plurals import singular

KIND = "mesh"
PROBABILITY = 0.98
"""The pairs are listed, not scored. They get the highest value that a scorer publishes."""
_Descriptor = tuple[str, list[str]]
"""A heading and its entry terms."""


def read_mesh(file: Path) -> frozenset[str]:
    """The pairs in a descriptor file, XML or ASCII, each in order and with a tab between its words."""
    try:
        with open_bytes(file) as stream:
            is_xml = stream.peek().lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
            descriptors = [found for found in (_from_xml if is_xml else _from_ascii)(stream) if found[0]]
    except (InputError, etree.XMLSyntaxError) as error:
        raise InputError(f"{file}: {error}.") from None
    if not descriptors:
        raise InputError(f"{file}: no MeSH descriptors. It should be NLM's descYYYY.xml or dYYYY.bin.")
    return frozenset("\t".join(pair) for descriptor in descriptors for pair in _pairs(*descriptor))


def _pairs(heading: str, entries: Iterable[str]) -> Iterator[list[str]]:
    for entry in entries:
        pair = sorted(term.strip().lower() for term in (heading, entry))
        if all(word.isalnum() and len(word) >= SHORTEST_WORD for word in pair) and _differ_in_number(*pair):
            yield pair


def _differ_in_number(one: str, other: str) -> bool:
    return one != other and bool(_singulars(one) & _singulars(other) & {one, other})


def _singulars(word: str) -> set[str]:
    """What the word may be the plural of, and itself."""
    irregular = (word.removesuffix(new) + old for old, new in IRREGULAR_PLURALS if word.endswith(new))
    return {word, singular(word), *irregular}


def _from_xml(stream: BufferedReader) -> Iterator[_Descriptor]:
    """The paths are exact, because a record also names the descriptors that it refers to."""
    options = {"resolve_entities": False, "load_dtd": False, "no_network": True}
    for _, record in etree.iterparse(stream, tag="DescriptorRecord", **options):
        entries = record.iterfind("ConceptList/Concept/TermList/Term/String")
        yield record.findtext("DescriptorName/String", ""), [entry.text or "" for entry in entries]
        record.clear()


def _from_ascii(stream: BufferedReader) -> Iterator[_Descriptor]:
    """A record's heading comes before its entry terms, and what follows a bar describes the term."""
    heading, entries = "", list[str]()
    for line in Lines(stream):
        field, _, value = map(str.strip, line.partition("="))
        if field == "MH":
            yield heading, entries
            heading, entries = value, []
        elif field in ("ENTRY", "PRINT ENTRY"):
            entries.append(value.partition("|")[0])
    yield heading, entries

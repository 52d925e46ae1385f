"""Synonym pairs as the files that search engines and spreadsheets take."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import orjson

from glassvec.synonyms.pairs import Pair


def likeliest(pairs: Sequence[Pair], articles: Mapping[str, int] = {}) -> list[Pair]:
    """Probabilities come in a few steps. Within one, pairs go by how many `articles` hold their rarer term."""
    return sorted(pairs, key=lambda pair: (-pair.probability, -min(articles.get(term, 0) for term in pair[:2]), pair))


def lines(pairs: Sequence[Pair], format: Literal["tsv", "jsonl", "solr"]) -> Iterator[str]:
    if format == "jsonl":
        return (orjson.dumps(pair._asdict()).decode() for pair in pairs)
    if format == "tsv":
        return ("\t".join(map(str, row)) for row in [Pair._fields, *pairs])
    return _solr(pairs)


def _solr(pairs: Sequence[Pair]) -> Iterator[str]:
    """A rule for each term, to itself and its own partners. Groups would chain pairs that were never judged."""
    partners = defaultdict(list)
    for pair in likeliest(pairs):
        partners[pair.term1].append(pair.term2)
        partners[pair.term2].append(pair.term1)
    for term in sorted(partners):
        escaped = [re.sub(r"([,\\#=])", r"\\\1", name) for name in (term, *partners[term])]
        yield f"{escaped[0]} => {', '.join(escaped)}"

"""Smalheiser and Bonifield's model in plain Python, as docs/model.md defines it. The kernels must agree.

Only the rules for cutting text and for the meaning of one token are the product's.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from glassvec.model.settings import ModelSettings
from glassvec.text.tokens import prepared, split
from glassvec.text.words import CAPITALS, NEVER_FIRST, PART, WORD, Meaning, meaning

Article = tuple[str, str]
Pair = tuple[str, str]
Vector = list[tuple[str, int]]
"""Terms and their weights in 4096ths, strongest first."""


@dataclass
class Reference:
    settings: ModelSettings
    terms: set[str]
    frequencies: Counter[str]
    counts: Counter[Pair]
    odds: dict[Pair, Fraction]
    vectors: dict[str, Vector]

    def article_vector(self, article: Article) -> Vector:
        sums: Counter[str] = Counter()
        for term in terms_in(article, self.terms, self.settings):
            sums.update(dict(self.vectors[term]))
        return strongest(sums.items(), self.settings.dimensions)


def build(articles: list[Article], settings: ModelSettings) -> Reference:
    basic = model_of(articles, choose_words(articles, settings), settings)
    if settings.basic:
        return basic
    added = choose_phrases(articles, basic) | choose_abbreviations(articles, basic)
    return model_of(articles, basic.terms | added, settings)


def model_of(articles: list[Article], terms: set[str], settings: ModelSettings) -> Reference:
    sets = [terms_in(article, terms, settings) for article in articles]
    frequencies = Counter(term for held in sets for term in held)
    counts = Counter(pair for held in sets for pair in combinations(sorted(held), 2))
    odds = odds_ratios(counts, frequencies, settings)
    partners = defaultdict(list)
    for (a, b), ratio in odds.items():
        if ratio >= Fraction(5, 4):
            partners[a].append((b, ratio))
            partners[b].append((a, ratio))
    vectors = {
        term: [(other, round(4096 * math.log(r))) for other, r in strongest(partners[term], settings.dimensions)]
        for term in terms
    }
    return Reference(settings, terms, frequencies, counts, odds, vectors)


def strongest(scores: Iterable, limit: int) -> list:
    return sorted(scores, key=lambda item: (-item[1], item[0]))[:limit]


def odds_ratios(counts: Counter[Pair], frequencies: Counter[str], settings: ModelSettings) -> dict:
    by_place = defaultdict(list)
    for a, b in counts:
        by_place[place_of(frequencies[a] * frequencies[b])].append((a, b))
    bins: list[list[tuple[int, Pair]]] = []
    for place in sorted(by_place):
        if not bins or len(bins[-1]) >= settings.bin_size:
            bins.append([])
        bins[-1] += [(place, pair) for pair in by_place[place]]
    if len(bins) > 1 and len(bins[-1]) < settings.bin_size:
        bins[-2:] = [bins[-2] + bins[-1]]
    held = [[counts[pair] for _, pair in pairs] for pairs in bins]
    if settings.preset == "paper":
        expected = {place: mean(values) for pairs, values in zip(bins, held, strict=True) for place, _ in pairs}
    else:
        curve = list(zip((mean([place for place, _ in pairs]) for pairs in bins), rising(held), strict=True))
        expected = {place: interpolate(curve, place) for place in by_place}
    return {pair: counts[pair] / expected[place] for place, pairs in by_place.items() for pair in pairs}


def place_of(product: int) -> int:
    """Rises with the geometric mean: each doubling of the product is cut into 1,024 equal steps."""
    doublings = product.bit_length() - 1
    return 1024 * doublings + 1024 * product // 2**doublings


def mean(values: list[int]) -> Fraction:
    return Fraction(sum(values), len(values))


def rising(bins: list[list[int]]) -> list[Fraction]:
    """Each bin's average, after pooling neighbours whose averages fall."""
    pools: list[tuple[list[int], int]] = []
    for values in bins:
        size = 1
        while pools and mean(pools[-1][0]) > mean(values):
            earlier, more = pools.pop()
            values, size = earlier + values, size + more
        pools.append((values, size))
    return [average for values, size in pools for average in [mean(values)] * size]


def interpolate(curve: list[tuple[Fraction, Fraction]], x: int) -> Fraction:
    x0, y0 = max((point for point in curve if point[0] <= x), default=curve[0])
    x1, y1 = min((point for point in curve if point[0] >= x), default=curve[-1])
    return y0 if x0 == x1 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def read(text: str, settings: ModelSettings) -> list[Meaning]:
    return [meaning(token, settings.stopwords) for token in split(prepared(text))]


def runs(tokens: list[Meaning]) -> list[tuple[range, str]]:
    """Every two or three tokens in a row that are all words or parts: their places and their text."""
    spans = [range(start, start + size) for size in (2, 3) for start in range(len(tokens) - size + 1)]
    whole = [span for span in spans if all(tokens[at].flags & (WORD | PART) for at in span)]
    return [(span, " ".join(tokens[at].word for at in span)) for span in whole]


def terms_in(article: Article, terms: set[str], settings: ModelSettings) -> set[str]:
    found = set()
    for text in article:
        tokens = read(text, settings)
        phrases = [(set(span), phrase) for span, phrase in runs(tokens) if phrase in terms]
        found |= {phrase for span, phrase in phrases if not any(span < other for other, _ in phrases)}
        for at, (flags, word, _) in enumerate(tokens):
            if flags & WORD and not any(at in span for span, _ in phrases):
                found.add(word.upper() if flags & CAPITALS and word.upper() in terms else word)
    return found & terms


class Tally:
    """In how many articles, titles and abstracts each string occurs."""

    def __init__(self, articles: list[list[set[str]]], settings: ModelSettings) -> None:
        self.articles = Counter(string for title, abstract in articles for string in title | abstract)
        self.titles = Counter(string for title, _ in articles for string in title)
        self.abstracts = Counter(string for _, abstract in articles for string in abstract)
        self.least = least = settings.thresholds(len(articles))
        self.frequent = {
            string
            for string, n in self.articles.items()
            if n >= least.articles and self.titles[string] >= least.titles and self.abstracts[string] >= least.abstracts
        }


def choose_words(articles: list[Article], settings: ModelSettings) -> set[str]:
    words = [[{t.word for t in read(text, settings) if t.flags & WORD} for text in both] for both in articles]
    return Tally(words, settings).frequent


def choose_phrases(articles: list[Article], basic: Reference) -> set[str]:
    settings = basic.settings
    tally = Tally([[{p for _, p in runs(read(text, settings))} for text in both] for both in articles], settings)

    def is_part(word: str) -> bool:
        return meaning(word.upper(), settings.stopwords).flags == PART

    def is_bigram(a: str, b: str) -> bool:
        if f"{a} {b}" not in tally.frequent:
            return False
        if (is_part(a) and b in basic.terms) or (a in basic.terms and is_part(b)):
            return tally.titles[f"{a} {b}"] >= tally.least.articles
        return basic.odds.get((min(a, b), max(a, b)), 0) >= 10

    def is_trigram(a: str, b: str, c: str) -> bool:
        rarer = min(tally.articles[f"{a} {b}"], tally.articles[f"{b} {c}"])
        return (
            is_bigram(a, b)
            and is_bigram(b, c)
            and tally.abstracts[f"{a} {b} {c}"] >= tally.least.trigram_abstracts
            and tally.articles[f"{a} {b} {c}"] >= max(tally.least.articles, Fraction(3, 10) * rarer)
        )

    candidates = (phrase.split() for phrase in tally.articles)
    return {
        " ".join(words)
        for words in candidates
        if words[0] not in NEVER_FIRST and (is_bigram if len(words) == 2 else is_trigram)(*words)
    }


def choose_abbreviations(articles: list[Article], basic: Reference) -> set[str]:
    settings, least = basic.settings, basic.settings.thresholds(len(articles))
    capitals, lower, defined = Counter(), Counter(), Counter()
    for article in articles:
        tokens = [token for text in article for token in read(text, settings)]
        capitals.update({token.word for token in tokens if token.flags == WORD | CAPITALS})
        lower.update({token.word for token in tokens if token.flags == WORD})
        defined.update({word for text in article for word in defined_in(text, settings)})
    known = settings.abbreviations
    if known is None:
        known = {word for word, n in defined.items() if n >= least.definitions}
    return {w.upper() for w in basic.terms & known if w.isalpha() and least.articles <= capitals[w] < lower[w]}


def defined_in(text: str, settings: ModelSettings) -> set[str]:
    """Capitals in brackets whose letters occur in order just before, the first at the start of a word."""
    tokens, found = split(prepared(text)), set()
    for at in range(2, len(tokens) - 1):
        flags, word, _ = meaning(tokens[at], settings.stopwords)
        if flags & CAPITALS and tokens[at - 1] in "([" and tokens[at + 1] in ")];,":
            reach = min(len(word) + 5, 2 * len(word))
            before = " ".join(tokens[: at - 1][-reach:]).rpartition(" . ")[2]
            if re.search("(?:^| )" + ".*".join(map(re.escape, word)), before, re.IGNORECASE):
                found.add(word)
    return found

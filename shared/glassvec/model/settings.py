"""The settings that a model depends on, and the thresholds that follow from them."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from glassvec.text.words import default_stopwords

Preset = Literal["default", "paper"]

PAPER_ARTICLES = 26_000_000
"""About the size of PubMed in 2016, for which the paper chose its thresholds."""
MIN_ODDS = 1.25
MIN_PHRASE_ODDS = 10.0
MIN_TRIGRAM_PERCENT = 30


class Thresholds(NamedTuple):
    """The least number of articles, titles or abstracts that a term needs."""

    articles: int
    titles: int
    abstracts: int
    trigram_abstracts: int
    definitions: int


PAPER_THRESHOLDS = Thresholds(articles=100, titles=100, abstracts=25, trigram_abstracts=1000, definitions=25)


@dataclass(frozen=True)
class ModelSettings:
    preset: Preset = "default"
    basic: bool = False
    """Words only: no phrases and no abbreviations."""
    synonyms: bool = True
    stopwords: frozenset[str] = field(default_factory=default_stopwords)
    abbreviations: frozenset[str] | None = None
    """In lower case. None finds them in the corpus."""
    synonym_kinds: frozenset[str] | None = None
    """The kinds of pair to publish. None is those that are precise enough to use unread."""
    labels: frozenset[str] = frozenset()
    """A user's judgements of pairs, each as TERM1, TERM2 and 1 or 0, with tabs between."""
    mesh: frozenset[str] = frozenset()
    """Singular-plural pairs from MeSH, each in order and with a tab between its words."""
    word_vectors: str | None = None
    """The path of the file that scores synonyms as the paper does. None is our own scorer."""
    word_vectors_digest: str | None = None
    """Makes other content at that path another setting."""
    min_articles: int = 5
    dimensions: int = 300
    bin_size: int = 500

    def thresholds(self, articles: int) -> Thresholds:
        """One rule: a threshold is the same share of the corpus as in the paper, rounded down."""
        if self.preset == "paper":
            return PAPER_THRESHOLDS
        size = min(articles, PAPER_ARTICLES)
        scaled = Thresholds(*(value * size // PAPER_ARTICLES for value in PAPER_THRESHOLDS))
        return scaled._replace(articles=self.min_articles, definitions=max(scaled.definitions, 1))

    def to_json(self) -> dict[str, Any]:
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in asdict(self).items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "ModelSettings":
        fields: dict[str, Any] = {k: frozenset(v) if isinstance(v, list) else v for k, v in values.items()}
        return cls(**fields)

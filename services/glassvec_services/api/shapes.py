"""What the routes take and give. OpenAPI is made from these."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from glassvec.messages import Reason, VectorKind
from glassvec.model.vocabulary import Kind
from glassvec.query.comparison import Dimension
from glassvec.query.names import Metric
from glassvec.records.limits import MAX_TEXT
from glassvec_services.status import Condition

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Pmid = Annotated[StrictInt, Field(ge=1, lt=2**63)]


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True, extra="forbid")


class Answer(Shape):
    model: int
    """The number of the model that answered."""


class Term(Shape):
    term: str
    id: int
    kind: Kind
    articles: int
    """The articles that hold it outside longer phrases."""


class Terms(Answer):
    terms: list[Term]


class Meant(Terms):
    left_out: list[str]
    """The numbers and single letters that were typed and are in none of `terms`. They count for nothing."""


class Neighbour(Shape):
    term: str
    score: float
    percentile: float
    """The share of the other terms that score lower, in percent."""


class Related(Meant):
    related: dict[Metric, list[Neighbour]]


class Score(Shape):
    score: float
    percentile: float
    """The share of all other terms whose score with the first term is lower, in percent."""


class Scores(Answer):
    a: list[Term]
    b: list[Term]
    left_out: list[str]
    """The numbers and single letters that were typed and are in none of their side's terms."""
    scores: dict[Metric, Score]


class Evidence(Shape):
    probability: float
    """The scorer's own, before rounding and before a label overrides it."""
    score: float
    terms: dict[str, list[int]]
    """For each way of use, the articles in which `term1` and `term2` have it."""
    articles: dict[str, int]
    """For each way of meeting, the articles in which the two meet so."""
    measures: dict[str, float | None]


class Synonym(Shape):
    term1: str
    term2: str
    probability: float
    kind: str
    evidence: Evidence | None
    """A pair that only a label or MeSH gave has none."""


class Synonyms(Answer):
    term: str
    """As pairs spell it."""
    synonyms: list[Synonym]
    """The published pairs, likeliest first."""
    candidates: list[Synonym]
    """Pairs that were scored and are not published."""


class Article(Shape):
    pmid: int | None = None
    title: str
    abstract: str
    year: int | None = None
    retracted: bool = False
    ineligible: Reason | None = None
    """Why subscribers get no `implicit` vector of it: `no_abstract` or `too_short`."""


class Vector(Shape):
    """`ids`, `terms` and `weights` are parallel, strongest first. A pvtopic vector of an article has only weights."""

    pmid: int | None
    model: int | str
    space: str
    year: int | None
    retracted: bool
    ids: list[int] = []
    terms: list[str] = []
    weights: list[float]


class TitledText(Shape):
    title: Text = ""
    abstract: Text = ""


class ToEmbed(Shape):
    text: Text | TitledText = Field(examples=["insulin resistance in obese children"])
    """Of a string, the first line is the title."""
    kind: VectorKind = "search"


class ToCompare(Shape):
    a: Pmid | Text | TitledText = Field(examples=["insulin resistance in obese children"])
    """A PMID, also typed as `PMID: 123`, or a text. Of a string, the first line is the title."""
    b: Pmid | Text | TitledText = Field(examples=["glucose tolerance of overweight adolescents"])
    partial: bool = False
    """If the model knows no word of a text, give the direct metrics and null for the rest, in place of an error."""


class Metrics(Shape):
    search: float | None
    """The dot product of the `search` vectors, from 0 to 1."""
    implicit_shared: int | None
    implicit_weighted: float | None
    implicit_cosine: float | None
    shared_title_words: int
    longest_common_string: int
    shared_rare_terms: int
    """A bigram counts 2 and a trigram 3."""
    pvtopic: float | None
    """The cosine of the paragraph vectors, given a trained model."""


class Compared(Metrics, Answer):
    a: Article
    b: Article
    search_terms: list[Dimension]
    """Their shares add up to `search`."""
    implicit_terms: list[Dimension]
    """Their shares add up to `implicit_weighted`."""
    title_words: list[str]
    common_string: str
    rare_terms: list[str]


class Stream(Shape):
    state: Condition
    reason: str
    articles: int
    lag: int
    """Records that workers have yet to apply."""
    changes_since_model: int
    """Articles added, revised or deleted, and labels given, that the next refresh will count."""
    refreshing: bool
    newest_file: str | None
    """The last of NLM's files that the follower sent."""
    newest_time: datetime | None


class Status(Shape):
    model: dict[str, Any] | None
    """As on the `models` topic: its counts, and what its refresh changed. Null until there is one."""
    published: datetime | None
    articles: int | None
    """The live articles that can be asked for by PMID. Null while Redis or Kafka is away."""
    stream: Stream | None
    """Null for a folder, and while Redis or Kafka is away."""
    metrics: list[Metric]
    kinds: list[VectorKind]
    writes_need_token: bool

"""The routes of the judging tool: the queue, a pair's abstracts, and the labels."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field

from glassvec.errors import InputError
from glassvec.judging.label_file import as_table
from glassvec.judging.labels import MAX_JUDGE, OPERATOR, Answer, Label, LabelSet, as_judge, as_terms
from glassvec.judging.queue import nearest_the_cut, waiting_for
from glassvec.judging.sample import MOST_ARTICLES, Sample
from glassvec.judging.sets import AbstractSet, case_of
from glassvec.query.lookup import MAX_TERM
from glassvec.synonyms.candidates import Terms
from glassvec.synonyms.scorer import CUT
from glassvec_services.api import shapes
from glassvec_services.api.access import may_write
from glassvec_services.api.context import Current, Sources
from glassvec_services.api.judging_desk import kept, labels_now
from glassvec_services.api.terms import Top, Typed

router = APIRouter(tags=["judging"])


class Candidate(shapes.Shape):
    term1: str
    term2: str
    probability: float
    kind: str


class Queue(shapes.Answer):
    cut: float
    """The probability at which a pair is published."""
    pairs: list[Candidate]


class Judged(shapes.Shape):
    term1: str
    term2: str
    answers: dict[str, Answer]
    """By judge. The empty name is the operator, whose answer stands."""
    synonyms: bool | None
    """The pair's label, which the next refresh uses. Null if nobody has answered."""


class Case(shapes.Answer):
    term1: str
    term2: str
    sets: list[AbstractSet]
    """Up to ten. Could `term1` replace `term2` in the `second` article?"""
    needed: int
    """The yeses that make the terms synonyms."""
    sample: int
    """The articles that were looked in."""
    judged: Judged


class Labelled(shapes.Shape):
    pairs: int
    by_judge: dict[str, int]
    disputes: int
    disputed: list[Judged]
    """The first of the pairs that got a yes and also another answer."""


class Judgement(shapes.Shape):
    term1: str = Field(max_length=MAX_TERM, examples=["tumor"])
    term2: str = Field(max_length=MAX_TERM, examples=["tumour"])
    judge: str = Field(min_length=1, max_length=MAX_JUDGE, examples=["first judge"])
    answer: Answer | None
    """It replaces this judge's earlier one. Null takes that back."""


@router.get("/judging/queue", response_model=Queue)
def judging_queue(
    request: Request,
    served: Current,
    sources: Sources,
    judge: Annotated[str, Query(max_length=MAX_JUDGE)] = "",
    top: Top = 20,
) -> Any:
    """The pairs that this judge has not answered, nearest the cut first."""
    name, sample = as_judge(judge), _sample(request, served, sources)
    queue = kept(request, "queue", served, lambda: nearest_the_cut(served.model.stored.dossier, sample))
    with labels_now(request) as labels:
        return {"model": served.number, "cut": CUT, "pairs": list(islice(waiting_for(name, queue, labels), top))}


@router.get("/judging/pair", response_model=Case)
def judging_pair(
    request: Request,
    served: Current,
    sources: Sources,
    a: Typed,
    b: Typed,
    swap: Annotated[bool, Query(description="Ask the question the other way round.")] = False,
) -> Any:
    """The abstracts to judge any two terms by, and the answers so far."""
    terms, sample = as_terms(a, b), _sample(request, served, sources)
    case = case_of(terms, sample, sources.articles, swap=swap)
    with labels_now(request) as labels:
        return {"model": served.number, **vars(case), "sample": len(sample), "judged": _judged(labels, terms)}


@router.post("/labels", dependencies=[Depends(may_write)])
def add_label(request: Request, body: Judgement) -> Judged:
    """Keep one judge's answer. It is durable once this returns."""
    label = Label.of(body.term1, body.term2, body.answer, body.judge)
    if label.judge == OPERATOR:
        raise InputError("Give the judge a name.")
    with labels_now(request) as labels:
        labels.add([label])
        return _judged(labels, label[:2])


@router.get("/labels")
def labelled(request: Request, top: Top = 50) -> Labelled:
    """How much has been judged, and where judges disagree."""
    with labels_now(request) as labels:
        disputed = labels.disputed()
        return Labelled(
            pairs=len(labels.answers),
            by_judge=labels.counts(),
            disputes=len(disputed),
            disputed=[_judged(labels, terms) for terms in disputed[:top]],
        )


@router.get("/labels.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_labels(request: Request) -> Response:
    """Every judge's labels, as `glassvec label` and `build --labels` read them."""
    with labels_now(request) as labels:
        table = as_table(labels)
    return Response(table, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="labels.csv"'})


def _sample(request: Request, served: Current, sources: Sources) -> Sample:
    return kept(request, "sample", served, lambda: Sample(sources.articles.sample(MOST_ARTICLES)))


def _judged(labels: LabelSet, terms: Terms) -> Judged:
    answers = labels.by_judge.get(terms, {})
    return Judged(term1=terms[0], term2=terms[1], answers=answers, synonyms=labels.answers.get(terms))

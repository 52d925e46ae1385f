"""Every judge's answers, kept apart, and the rule that makes one label of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Literal, NamedTuple, get_args

from glassvec.errors import InputError
from glassvec.synonyms.candidates import Terms, in_order
from glassvec.synonyms.forms import as_term
from glassvec.synonyms.pairs import Pair

Answer = Literal["yes", "no", "antonyms"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
OPERATOR = ""
"""The judge of a label that names none, as those of `glassvec block`."""
MAX_JUDGE = 60

# No separator, and nothing that starts a formula: a name is safe in a key and in a spreadsheet.
_JUDGE = re.compile(r"[^\W_][^\x00-\x1f\x7f-\x9f|,;\"=]*")


class Label(NamedTuple):
    term1: str
    term2: str
    answer: Answer | None
    """None takes the judge's answer back."""
    judge: str = OPERATOR

    @classmethod
    def of(cls, one: str, other: str, answer: Answer | None, judge: str = OPERATOR) -> "Label":
        """From what someone typed."""
        return cls(*as_terms(one, other), answer, as_judge(judge))


def as_terms(one: str, other: str) -> Terms:
    terms = in_order(as_term(one), as_term(other))
    if not terms[0] or terms[0] == terms[1]:
        raise InputError("Name two different terms.")
    return terms


def as_judge(name: str) -> str:
    """Case and spacing do not make another judge."""
    judge = " ".join(unicodedata.normalize("NFKC", name).lower().split())
    if judge and (len(judge) > MAX_JUDGE or not _JUDGE.fullmatch(judge)):
        raise InputError(
            f"A judge's name starts with a letter or digit, has at most {MAX_JUDGE} characters, and none of | , ; \" ="
        )
    return judge


def verdict(answers: Mapping[str, Answer]) -> bool:
    """The operator's answer stands. Without one, a pair needs more yeses than noes and antonyms together."""
    if OPERATOR in answers:
        return answers[OPERATOR] == "yes"
    return 2 * list(answers.values()).count("yes") > len(answers)


class LabelSet:
    """Each judge's last answer for each pair."""

    def __init__(self, labels: Iterable[Label] = ()) -> None:
        self.by_judge: dict[Terms, dict[str, Answer]] = {}
        self.answers: dict[Terms, bool] = {}
        """The verdicts."""
        self.apply(labels)

    def __iter__(self) -> Iterator[Label]:
        for terms, answers in sorted(self.by_judge.items()):
            yield from (Label(*terms, answer, judge) for judge, answer in sorted(answers.items()))

    def apply(self, labels: Iterable[Label]) -> None:
        for term1, term2, answer, judge in labels:
            terms = term1, term2
            answers = {name: given for name, given in self.by_judge.get(terms, {}).items() if name != judge}
            if answer:
                answers[judge] = answer
            if answers:
                self.by_judge[terms], self.answers[terms] = answers, verdict(answers)
            elif self.by_judge.pop(terms, None):
                del self.answers[terms]

    def allowed(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The pairs that no label refuses."""
        return [pair for pair in pairs if self.answers.get(pair[:2], True)]

    def counts(self) -> dict[str, int]:
        """How many pairs each judge has answered."""
        return dict(Counter(chain.from_iterable(self.by_judge.values())).most_common())

    def disputed(self) -> list[Terms]:
        """The pairs that got a yes and also another answer."""
        given = ((terms, set(answers.values())) for terms, answers in self.by_judge.items())
        return sorted(terms for terms, answers in given if {"yes"} < answers)

"""Settles a column's value when its rules and its witnesses give different ones."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.values.prices import read_price

RULES_VOTE = 1.0  # what a column's own rules have between them
STRAYED_VOTE = 0.65  # what they have for a value outside the markup that they `prefer`

_AMOUNT = re.compile(r"[^\d]{0,5}\d[\d.,' ]{0,20}[^\d]{0,5}")
_NO_SIGN = re.compile(r"[\W_]+")


class Valued(Protocol):
    @property
    def value(self) -> str: ...


T = TypeVar("T", bound=Valued)


Verdict = Literal["agrees", "differs", "silent"]


class Testimony(NamedTuple):
    """What a column's witness said of one row. Witness 0 is the column's own rules."""

    column: str
    witness: int
    verdict: Verdict


def verdict_on(answer: Sequence[Valued], elected: Sequence[Valued]) -> Verdict:
    if not answer:
        return "silent"
    given, chosen = ([each.value for each in side] for side in (answer, elected))
    return "agrees" if agree(given, chosen) else "differs"


def elect(
    own: list[T], witnesses: Sequence[float], ask: Callable[[int], list[T]], own_vote: float
) -> list[T]:
    """The answer with the most votes, in the spelling of the first that gave it.

    `own` is the answer of the column's rules, and wins a tie. `witnesses` has the votes of each.
    One is asked, by its number, only while it could change the outcome. One that has no vote is
    asked only when nothing else has answered.
    """
    answers, votes = ([own], [own_vote]) if own else ([], [])
    unasked = sum(witnesses)
    for witness, vote in enumerate(witnesses):
        if votes and votes[0] >= max(votes[1:], default=0) + unasked - 1e-9:
            break
        unasked -= vote
        if vote and (answer := ask(witness)):
            alike = (n for n, each in enumerate(answers) if verdict_on(answer, each) == "agrees")
            if (number := next(alike, None)) is None:
                answers.append(answer)
                votes.append(vote)
            else:
                votes[number] += vote
    if answers:
        return answers[max(range(len(votes)), key=lambda n: round(votes[n], 6))]
    return next(filter(None, (ask(n) for n, vote in enumerate(witnesses) if not vote)), [])


def agree(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two answers say the same, in any order, case, punctuation or format of amounts."""
    return one == other or set(map(_gist, one)) == set(map(_gist, other))


def _gist(text: str) -> object:
    price = read_price(text) if _AMOUNT.fullmatch(text) else None
    if price and (price.currency or not any(map(str.isalpha, text))):  # "XK802" is a code
        return price.amount
    return _NO_SIGN.sub("", fold_text(text))

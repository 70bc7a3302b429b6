"""Which ratings count, which of two sets of translations got higher ones, and if by chance."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from django.db.models import Case, Q, QuerySet, Value, When

from feedback import standing, steps
from feedback.models import Review
from translation.analysis.summaries import MINIMUM, rank_sum
from translation.models import Sentence

SIGNIFICANCE = 0.05
EDITED = ~Q(original_correction="")
# What the volunteer wrote, whatever a curator has made of it since.
OWN_CORRECTION = Case(When(EDITED, then="original_correction"), default="correction")


class Reason(NamedTuple):
    applies: Q
    wording: str  # follows a number of reviews


# Why a review's ratings say nothing of a system. It is given the first that applies.
LEFT_OUT = {
    "unfinished": Reason(Q(finished_at=None), "not finished"),
    "excluded": Reason(standing.excluded(), "by excluded volunteers"),
    "retired": Reason(
        ~Q(sentence__status=Sentence.Status.ACTIVE), "on sentences that are no longer offered"
    ),
    "flagged": Reason(Q(step=Review.Step.FLAGGED), "that ended in a flag"),
    "no_output": Reason(~Q(kind=Review.Kind.ORDINARY), "that showed no system's output"),
    "one_rating": Reason(
        steps.LACKS_A_RATING & ~Q(step=Review.Step.DONE), "skipped after one rating"
    ),
    "no_standing": Reason(~standing.has_standing(), "by volunteers without standing"),
    "not_blind": Reason(Q(blind=False), "by people who could read the sources"),
}
WHY_LEFT_OUT = Case(
    *(When(reason.applies, then=Value(name)) for name, reason in LEFT_OUT.items()),
    default=Value(""),
)


@dataclass(frozen=True)
class Side:
    name: str
    ratings: Sequence[float]  # one for each translation: the mean of its raters'

    @property
    def mean(self) -> float | None:
        return fmean(self.ratings) if self.ratings else None


@dataclass(frozen=True)
class Contest:
    scale: str
    first: Side
    second: Side
    p: float | None = None
    higher: Side | None = None  # only if significantly so

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def finding(self) -> str:
        if self.p is None:
            return f"Too few ratings: a test takes {MINIMUM} rated translations on each side."
        return f"{self.higher.name} is rated higher." if self.higher else "No clear difference."


def counted(reviews: QuerySet[Review], but_for: Collection[str] = ()) -> QuerySet[Review]:
    """Return the reviews whose ratings count, or would but for some of the reasons."""
    return reviews.filter(
        *(~each.applies for name, each in LEFT_OUT.items() if name not in but_for)
    )


def contest(scale: str, first: Side, second: Side) -> Contest:
    found = rank_sum(np.array(first.ratings), np.array(second.ratings))
    if found is None:
        return Contest(scale, first, second)
    wins, p = found
    leader = first if wins > 0.5 else second
    return Contest(scale, first, second, p, leader if p < SIGNIFICANCE else None)

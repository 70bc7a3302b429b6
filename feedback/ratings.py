"""Which of two sets of translations volunteers rated higher, and whether that could be chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from django.db.models import Avg, QuerySet

from feedback import standing
from feedback.models import Review
from feedback.scales import SCALES
from translation.analysis.summaries import MINIMUM, rank_sum
from translation.models import SecondRound, System, Translation

SIGNIFICANCE = 0.05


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


def counted(reviews: QuerySet[Review]) -> QuerySet[Review]:
    """Those whose ratings count."""
    kept = reviews.filter(~standing.excluded(), translation__in_pool=True)
    return kept.exclude(step=Review.Step.FLAGGED)


def of_second_round(second_round: SecondRound) -> list[Contest]:
    old, new = (
        (str(version), second_round.translations.filter(version=version))
        for version in (second_round.old, second_round.new)
    )
    return _contests(old, new)


def of_systems(first: System, second: System) -> list[Contest]:
    """Only what was rated while both were in the pool, since a system improves over time."""
    systems = (first, second)
    starts = [
        system.versions.order_by("number").first() for system in systems if not system.imported
    ]
    together = max((version.created_at for version in starts if version), default=None)
    sides = []
    for system in systems:
        translations = system.translations.filter(second_round=None)
        if together:
            translations = translations.exclude(reviews__finished_at__lt=together)
        sides.append((system.name, translations))
    return _contests(*sides)


def _contests(*sides: tuple[str, QuerySet[Translation]]) -> list[Contest]:
    return [
        contest(scale, *(Side(name, _ratings(translations, scale)) for name, translations in sides))
        for scale in map(str, SCALES)
    ]


def _ratings(translations: QuerySet[Translation], scale: str) -> list[float]:
    """Averaged by translation, because two ratings of one text are not two pieces of evidence."""
    rated = counted(Review.objects.filter(translation__in=translations)).exclude(**{scale: None})
    return list(
        rated.values("translation").annotate(mean=Avg(scale)).values_list("mean", flat=True)
    )


def contest(scale: str, first: Side, second: Side) -> Contest:
    found = rank_sum(np.array(first.ratings), np.array(second.ratings))
    if found is None:
        return Contest(scale, first, second)
    wins, p = found
    leader = first if wins > 0.5 else second
    return Contest(scale, first, second, p, leader if p < SIGNIFICANCE else None)

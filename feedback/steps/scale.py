"""The step that rates an output from 1 to 5, and the two scales of Dobrinkat (2008).

Their meanings are those of tables 3.8 and 3.9.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from feedback.models import Review
from feedback.steps.base import Measured, ReviewForm, StepType
from feedback.steps.figures import INTERVAL, Columns, Figure, cells
from translation.analysis import summaries
from translation.engine.reports import charts
from translation.engine.reports.tables import Table


class Grade(NamedTuple):
    value: int
    name: StrOrPromise
    description: StrOrPromise


class RatingForm(ReviewForm):
    answer = forms.IntegerField(min_value=1, max_value=5)


@dataclass(frozen=True, kw_only=True)
class Scale(StepType):
    form, template = RatingForm, "feedback/steps/rating.html"
    already_answered = _("Your first rating, %(rating)d, stands: it was given before you saw more.")
    activity, section = "rating", "Ratings"
    judges_output = True

    question: StrOrPromise
    grades: list[Grade]

    @property
    def columns(self) -> dict[str, Any]:
        return {self.name: int | None, f"{self.name}_uncovered": int | None, **super().columns}

    def values(
        self, review: Review, answer: Any, seconds: float, measured: Measured
    ) -> dict[str, Any]:
        values = super().values(review, answer, seconds, measured)
        if measured.uncovered is not None:
            uncovered = min(int(measured.uncovered), len(review.shown.unknown))
            values[f"{self.name}_uncovered"] = uncovered
        return values

    def figures(self, reviews: Columns) -> Iterator[Figure]:
        title = self.name.capitalize()
        head = self.name, f"{title} by system"
        rows, shares = [], {}
        for system, chosen in reviews.by_system().items():
            if chosen.any():
                counts = np.bincount(reviews[self.name][chosen].astype(int), minlength=6)[1:]
                shares[system] = 100 * counts / counts.sum()
                mean = summaries.mean(reviews.means(self.name, chosen))
                rows.append([system, *counts.tolist(), *cells(mean)])
        if not rows:
            yield Figure(*head, "No blind rating counts yet.")
            return
        note = "The chart has every blind rating. In the mean, each translation weighs the same."
        table = Table(["System", *"12345", "Mean", *INTERVAL], rows)
        yield Figure(*head, note, table, charts.grouped_bars(shares, title))


INTELLIGIBILITY = Scale(
    name=Review.Step.INTELLIGIBILITY.value,
    label=_("Read"),
    shows_source=False,
    question=_("How well do you understand it?"),
    grades=[
        Grade(1, _("Not at all"), _("None of it makes sense.")),
        Grade(2, _("Barely"), _("Bits make sense, but hardly the point.")),
        Grade(3, _("Roughly"), _("Enough makes sense to guess the point.")),
        Grade(4, _("Mostly"), _("The point is clear, despite small errors.")),
        Grade(5, _("Fully"), _("It is clear, and the grammar is right.")),
    ],
)
ACCURACY = Scale(
    name=Review.Step.ACCURACY.value,
    label=_("Compare"),
    question=_("How much of the original’s meaning came through?"),
    grades=[
        Grade(1, _("None"), _("It has to be written afresh.")),
        Grade(2, _("Little"), _("It needs big changes.")),
        Grade(3, _("Part"), _("It needs several changes.")),
        Grade(4, _("Nearly all"), _("It needs small changes.")),
        Grade(5, _("All"), _("It needs no changes.")),
    ],
)

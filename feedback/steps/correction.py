"""The step in which a volunteer writes a good translation, from the output or from nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from feedback.models import Review
from feedback.steps.base import ReviewForm, StepType
from feedback.steps.figures import INTERVAL, Columns, Figure, cells
from translation.analysis import summaries
from translation.analysis.summaries import MINIMUM
from translation.engine.reports import charts
from translation.engine.reports.tables import Table
from translation.form_fields import StoredTextField
from translation.formats.entries import MAX_CHARACTERS

MAX_CORRECTION_CHARACTERS = 2 * MAX_CHARACTERS


class CorrectionForm(ReviewForm):
    answer = StoredTextField(
        max_length=MAX_CORRECTION_CHARACTERS,
        error_messages={"required": _("Write a translation, or skip the sentence.")},
    )
    asked = forms.CharField(required=False)  # the quality checks that its author has already seen


class Correction(StepType):
    form, template = CorrectionForm, "feedback/steps/correction.html"
    already_answered = _("You had already corrected that sentence, and that stands.")
    activity, section = "correction", "Automatic metrics"
    judges_output = False

    @property
    def columns(self) -> dict[str, Any]:
        return {self.name: str | None, **super().columns}

    def figures(self, reviews: Columns) -> Iterator[Figure]:
        head = "edit-rate", "Edit rate by system"
        scored = reviews.has("ter") & (reviews["stands"] == 1)
        rates = {
            name: reviews.means("ter", its & scored) for name, its in reviews.by_system().items()
        }
        boxes = [(name, summaries.box(own)) for name, own in rates.items() if len(own) >= MINIMUM]
        if not boxes:
            yield Figure(*head, f"Too little data: it takes {MINIMUM} scored corrections a system.")
            return
        rows = [[name, len(own), *cells(summaries.mean(own))] for name, own in rates.items()]
        yield Figure(
            *head,
            "HTER: edits for 100 words of the volunteer's own correction, capped at 100.",
            Table(["System", "Translations", "Mean", *INTERVAL], rows, 1),
            charts.boxes(boxes, "Edit rate"),
        )


CORRECTION = Correction(name=Review.Step.CORRECTION.value, label=_("Correct"))
AFRESH = replace(CORRECTION, outputs=0)

"""The interface that every kind of step has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from django import forms
from django_stubs_ext import StrOrPromise

from feedback.models import Review
from feedback.steps.figures import Columns, Figure


class Measured(NamedTuple):
    """What a browser with JavaScript reports about a step."""

    active_seconds: float | None = None
    uncovered: float | None = None


class MeasurementField(forms.FloatField):
    """What a browser measured. A bad value is dropped, so as not to cost the answer with it."""

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except forms.ValidationError:
            return None


class ReviewForm(forms.Form):
    """Names its review, so that an old tab can never answer for a newer sentence."""

    review = forms.IntegerField()
    active_seconds = MeasurementField(min_value=0, required=False)
    uncovered = MeasurementField(min_value=0, required=False)


@dataclass(frozen=True, kw_only=True)
class StepType(ABC):
    """One question about a translation. A subclass is a kind of step, and an instance is a step."""

    form: ClassVar[type[ReviewForm]]  # with a field `answer`
    template: ClassVar[str]  # gets the step as `due`
    already_answered: ClassVar[StrOrPromise]  # may quote the first answer as %(rating)d
    activity: ClassVar[str]  # the results page adds up the times of the steps that share this
    section: ClassVar[str]  # of the results page, for its figures
    judges_output: ClassVar[bool]  # so it has to be blind, and is given no aids

    name: str  # in protocols and forms, and the review's field for the answer
    label: StrOrPromise
    shows_source: bool = True
    outputs: int = 1  # how many it shows

    @property
    def columns(self) -> dict[str, Any]:
        """The review's fields that it fills and that exports have, with their types."""
        times = f"{self.name}_seconds", f"{self.name}_active_seconds"
        return dict.fromkeys(times, float | None)

    def answer(self, review: Review) -> Any:
        """Return the stored answer, which is false if there is none."""
        return getattr(review, self.name)

    def values(
        self, review: Review, answer: Any, seconds: float, measured: Measured
    ) -> dict[str, Any]:
        """Return what to store in its columns for an answer that took so long."""
        values = {self.name: answer, f"{self.name}_seconds": seconds}
        if measured.active_seconds is not None:
            values[f"{self.name}_active_seconds"] = min(measured.active_seconds, seconds)
        return values

    @abstractmethod
    def figures(self, reviews: Columns) -> Iterator[Figure]:
        """Draw what the answers to this step alone say of the systems."""

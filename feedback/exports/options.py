"""What can be asked of an export. The command and the API take their arguments from this form."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any, cast

from django import forms
from django.db.models import F, Q
from django.http import QueryDict
from django.utils import timezone

from feedback import parameters, standing, steps
from feedback.models import Review
from feedback.parameters import YesOrNo
from translation.formats.export_formats import FORMATS

JUDGEMENTS = "judgements"
DESCRIPTIONS = {name: each.description for name, each in FORMATS.items()} | {
    JUDGEMENTS: "Every judgement, as JSON lines"
}
ORDINARY = Q(kind=Review.Kind.ORDINARY)
LEAST_RATINGS = {f"min_{scale}": scale for scale in steps.SCALES}


def _at_least(scale: str, grade: int) -> Q:
    return ORDINARY & Q(**{f"{scale}__gte": grade})


def _midnight(day: date, days_later: int = 0) -> datetime:
    day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1))
    return timezone.make_aware(datetime.combine(day + timedelta(days_later), time()))


FILTERS: dict[str, Callable[[Any], Q]] = {
    "system": lambda name: ORDINARY & Q(translation__system__name=name),
    "document": lambda name: Q(sentence__document=name),
    **{name: partial(_at_least, scale) for name, scale in LEAST_RATINGS.items()},
    "since": lambda day: Q(finished_at__gte=_midnight(day)),
    "until": lambda day: Q(finished_at__lt=_midnight(day, 1)),
    "accepted": lambda _: Q(decision=Review.Decision.ACCEPTED),
    "changed": lambda _: ORDINARY & ~Q(correction=F("translation__text")),
    "with_standing": lambda _: standing.has_standing(),
}
SUGGESTIONS = "(suggestions)"  # the document that marks them, since most formats can hold that
_NONE = Q(pk=0)
_SUGGESTION_FILTERS: dict[str, Callable[[Any], Q]] = FILTERS | {
    **dict.fromkeys(["system", *LEAST_RATINGS], lambda _: _NONE),
    "document": lambda name: ~_NONE if name == SUGGESTIONS else _NONE,
    "changed": lambda _: ~Q(correction=F("output")),
    "no_suggestions": lambda _: _NONE,
}


def _number(label: str, low: int, high: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=low, max_value=high)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class ExportForm(forms.Form):
    format = forms.ChoiceField(label="Format", choices=DESCRIPTIONS)
    system = forms.CharField(label="Only this system's output", required=False)
    document = forms.CharField(label="Only this document", required=False)
    vars().update({name: _number(f"Least {scale}", 1, 5) for name, scale in LEAST_RATINGS.items()})
    since = _day("From this day")
    until = _day("To this day")
    dev = _number("Percentage for a dev split", 0, 50)
    test = _number("Percentage for a test split", 0, 50)
    seed = _number("Seed of the splits", 0, 2**31)
    accepted = YesOrNo(label="Only what a curator accepted", required=False)
    changed = YesOrNo(label="Only corrections that change the output", required=False)
    no_suggestions = YesOrNo(label="Leave out suggestions", required=False)
    with_standing = YesOrNo(label="Leave out volunteers without standing", required=False)

    def clean(self) -> None:
        for name in "dev", "test":
            if self.cleaned_data.get("format") == JUDGEMENTS and self.cleaned_data.get(name):
                self.add_error(name, "Judgements are not split.")

    def filters(self) -> dict[str, Q]:
        """What each filter in use leaves out, by words that follow "left out 3"."""
        return self._leaving_out(FILTERS)

    def suggestion_filters(self) -> dict[str, Q]:
        return self._leaving_out(_SUGGESTION_FILTERS)

    def _leaving_out(self, filters: dict[str, Callable[[Any], Q]]) -> dict[str, Q]:
        given = {name: value for name in filters if (value := self.cleaned_data[name])}
        return {
            f"by the filter {name}{'' if value is True else f'={value}'}": ~filters[name](value)
            for name, value in given.items()
        }

    def admits_imported(self) -> bool:
        """Say whether imported corrections can pass the filters. They have only a document."""
        others = FILTERS.keys() - {"document", "with_standing"}
        return not any(self.cleaned_data[name] for name in others)


class DownloadForm(ExportForm):
    """Takes an export's options from a query string, and refuses anything else in it."""

    card = YesOrNo(label="Add the data card, which makes it a zip", required=False)

    def clean(self) -> None:
        super().clean()
        for name, mistake in parameters.mistakes(cast(QueryDict, self.data), self.fields).items():
            self.add_error(None, f"{name}: {mistake}")

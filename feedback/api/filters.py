"""The filters of each list. One that is unknown or cannot be read is refused."""

from datetime import UTC, datetime
from typing import Any

import django_filters as filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from rest_framework import exceptions
from rest_framework.filters import BaseFilterBackend

from feedback import parameters
from feedback.exports.options import FILTERS, LEAST_RATINGS
from feedback.models import Review, Suggestion
from translation.models import Job, ModelVersion, Sentence

_STORABLE = [
    MinValueValidator(datetime(1900, 1, 1, tzinfo=UTC)),
    MaxValueValidator(datetime(9000, 1, 1, tzinfo=UTC)),
]


class Strict(BaseFilterBackend):
    """Refuses the parameters that a list would otherwise ignore."""

    def filter_queryset(self, request: Any, queryset: QuerySet[Any], view: Any) -> Any:
        known = set(getattr(view, "filterset_class", filters.FilterSet).base_filters)
        if view.paginator:
            known |= {"cursor", "page_size"}
        mistakes = parameters.mistakes(request.query_params, known)
        if not request.query_params.get("page_size", "1").lstrip("0").isdecimal():
            mistakes.setdefault("page_size", "Give a whole number, from 1 up.")
        if mistakes:
            raise exceptions.ValidationError({name: [text] for name, text in mistakes.items()})
        return queryset


class YesOrNo(filters.BooleanFilter):
    field_class = parameters.YesOrNo


def _as_in_exports(rows: QuerySet[Any], name: str, value: Any) -> QuerySet[Any]:
    return rows.filter(FILTERS[name](value))


class Whole(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**31 - 1, **options)


class Sentences(filters.FilterSet):
    search = filters.CharFilter("text", "icontains")
    held_out = YesOrNo()
    min_words, max_words = Whole("words", "gte"), Whole("words", "lte")

    class Meta:
        model = Sentence
        fields = ["status", "held_out", "document"]


class Translations(filters.FilterSet):
    sentence = Whole()
    system = filters.CharFilter("system__name")


class Finished(filters.FilterSet):
    since = filters.DateTimeFilter(
        "finished_at", "gte", validators=_STORABLE, help_text="A day, or a time in ISO 8601."
    )
    until = filters.DateFilter(method=_as_in_exports, help_text="The last day.")


class Reviews(Finished):
    sentence, translation = Whole(), Whole()
    system = filters.CharFilter(method=_as_in_exports)
    vars().update({name: Whole(method=_as_in_exports) for name in LEAST_RATINGS})
    decision = filters.ChoiceFilter(choices=Review.Decision.choices)


class Suggestions(Finished):
    replaced = YesOrNo()

    class Meta:
        model = Suggestion
        fields = ["decision", "replaced"]


class ModelVersions(filters.FilterSet):
    system = filters.CharFilter("system__name")
    serving = YesOrNo()

    class Meta:
        model = ModelVersion
        fields = ["verdict", "serving"]


class Jobs(filters.FilterSet):
    class Meta:
        model = Job
        fields = ["kind", "state"]

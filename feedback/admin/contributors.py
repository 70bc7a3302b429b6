"""The admin's list of a project's contributors, and the decisions that can be made on people."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from feedback import standing
from feedback.models import Contributor, Round, Suggestion, Volunteer
from feedback.moderation import decisions
from translation.admin.base import ReadOnlyAdmin, count
from translation.admin.changelist import curated
from translation.models import Project

_MARKS = {
    "is_trusted": standing.trusted,
    "is_excluded": standing.excluded,
    "has_standing": standing.has_standing,
}


def worked_in(projects: QuerySet[Project]) -> Q:
    own = {"volunteer": OuterRef("pk"), "project__in": projects}
    return Q(Exists(Round.objects.filter(**own))) | Q(Exists(Suggestion.objects.filter(**own)))


def yes_or_no(name: str, label: str, condition: Callable[[], Q]) -> type[admin.SimpleListFilter]:
    """Make a list's filter by any condition."""

    class Filter(admin.SimpleListFilter):
        title, parameter_name = label, name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [("yes", "Yes"), ("no", "No")]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if not self.value():
                return queryset
            return queryset.filter(condition() if self.value() == "yes" else ~condition())

    return Filter


class Decisions:
    """Actions that trust or exclude: a curator's in their projects, a superuser's in all."""

    def _decide(
        self, request: HttpRequest, people: QuerySet[Any], field: str, value: bool, done: str
    ) -> None:
        change = decisions.set_trusted if field == "trusted" else decisions.set_excluded
        chosen = Volunteer.objects.filter(pk__in=list(people.values_list("pk", flat=True)))
        if request.user.is_superuser:
            messages.info(request, f"{done} {count(change(chosen, value), 'volunteer')}.")
            return
        projects = list(curated(request).values_list("pk", flat=True))
        changed = count(change(chosen, value, projects), "volunteer")
        messages.info(request, f"{done} {changed}, in your projects.")
        for person in () if value else chosen.filter(**{field: True}):
            messages.error(request, f"{person} is {field} on the whole site: ask an administrator.")

    @admin.action(description="Trust: their corrections take effect at once", permissions=["act"])
    def trust(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        self._decide(request, people, "trusted", True, "Trusted")

    @admin.action(description="Stop trusting", permissions=["act"])
    def distrust(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        self._decide(request, people, "trusted", False, "Stopped trusting")

    @admin.action(description="Exclude, with all their work", permissions=["act"])
    def exclude_work(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        self._decide(request, people, "excluded", True, "Excluded")

    @admin.action(description="Undo exclusion", permissions=["act"])
    def readmit(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        self._decide(request, people, "excluded", False, "Readmitted")


@admin.register(Contributor)
class ContributorAdmin(Decisions, ReadOnlyAdmin):
    fields = ["username", "points", *_MARKS, "skills", "date_joined"]
    list_display = ["username", "points", *_MARKS, "date_joined"]
    search_fields = ["username"]
    actions = ["trust", "distrust", "exclude_work", "readmit"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Each mark says whether it holds in any of the viewer's projects."""
        projects = curated(request)
        total = Sum("scores__points", filter=Q(scores__project__in=projects), default=0)
        marks = {
            name: reduce(or_, (holds(each.pk, "pk") for each in projects), Q(pk=0))
            for name, holds in _MARKS.items()
        }
        return Contributor.objects.filter(worked_in(projects)).annotate(total=total, **marks)

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [
            yes_or_no("trusted", "trust", lambda: Q(is_trusted=True)),
            yes_or_no("excluded", "exclusion", lambda: Q(is_excluded=True)),
            yes_or_no("standing", "standing", lambda: Q(has_standing=True)),
        ]

    @admin.display(ordering="total")
    def points(self, person: Any) -> str:
        query = urlencode({"q": f"@{person.username}"})
        listing = reverse("admin:feedback_review_changelist")
        return format_html(
            '<a href="{}?{}">{}</a>', listing, query, count(person.total, "correction")
        )

    @admin.display(description="Trusted", boolean=True)
    def is_trusted(self, person: Any) -> bool:
        return bool(person.is_trusted)

    @admin.display(description="Excluded", boolean=True)
    def is_excluded(self, person: Any) -> bool:
        return bool(person.is_excluded)

    @admin.display(description="Standing", boolean=True)
    def has_standing(self, person: Any) -> bool:
        return bool(person.has_standing)

"""The admin's queues of flags and corrections."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest
from django.utils.html import format_html

from feedback import standing, steps
from feedback.admin.contributors import yes_or_no
from feedback.models import Contributor, Flag, Review, Suggestion, Volunteer
from feedback.moderation import decisions
from feedback.templatetags.sentences import changed_from
from translation.admin.base import ReadOnlyAdmin, count, link, shortened
from translation.admin.changelist import LookaheadPaginator
from translation.form_fields import StoredTextField
from translation.formats.entries import MAX_TRANSLATION_CHARACTERS


@admin.register(Flag)
class FlagAdmin(ReadOnlyAdmin):
    list_display = [
        "source",
        "reason",
        "comment",
        "volunteer",
        "state",
        "counts",
        "sentence__status",
    ]
    list_filter = ["state", "reason"]
    project_path = "sentence__project"
    list_select_related = ["sentence", "volunteer"]
    search_fields = ["sentence__text", "comment"]
    actions = ["uphold", "dismiss"]

    @admin.display(description="Sentence")
    def source(self, flag: Flag) -> str:
        return shortened(flag.sentence.text)

    @admin.action(description="Uphold, and retire the sentences", permissions=["act"])
    def uphold(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        self.message_user(request, f"Retired {count(decisions.uphold(flags), 'sentence')}.")

    @admin.action(description="Dismiss, and keep the sentences", permissions=["act"])
    def dismiss(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        self.message_user(request, f"Dismissed {count(decisions.dismiss(flags), 'flag')}.")


class CorrectionForm(forms.ModelForm[Review]):
    correction = StoredTextField(
        max_length=MAX_TRANSLATION_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "dir": "auto", "class": "vLargeTextField"}),
        help_text="Saving a change accepts it. The volunteer's original is kept.",
    )


_SHOWN: Any = [
    *("author", "sentence", "translation", "kind", *steps.SCALES, "changes"),
    *("correction", "original_correction", "decision", "step", "finished_at"),
]
_TIMES: Any = [
    field.name for field in Review._meta.fields if field.name.endswith(("_seconds", "_uncovered"))
]


class DecisionFilter(admin.SimpleListFilter):
    title = parameter_name = "decision"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("none", "Waiting for one"), *Review.Decision.choices]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "none":
            return queryset.filter(decision="").exclude(correction="")
        return queryset.filter(decision=self.value()) if self.value() else queryset


_BY_AUTHOR = [
    yes_or_no("trusted", "trusted author", standing.trusted),
    yes_or_no("excluded", "excluded author", standing.excluded),
    yes_or_no("standing", "author with standing", standing.has_standing),
]


def _as_corrected(row: Review | Suggestion) -> str:
    changes = format_html("<bdi>{}</bdi>", changed_from(row.correction, row.output))
    note = "{}<br><b>“<bdi>{}</bdi>” rests on this author alone.</b>"
    return format_html(note, changes, row.novelty) if row.novelty else changes


_NOVELTIES_FIRST = Case(When(novelty="", then=1), default=0).asc()


class Queue(LookaheadPaginator):
    @cached_property
    def ids(self) -> list[int]:
        """List the rows' ids in two indexed queries, since sorting would read every row."""
        rows: Any = self.object_list
        if rows.query.order_by[0] != _NOVELTIES_FIRST:
            return super().ids
        ids = rows.values_list("pk", flat=True)
        novel = sorted(ids.exclude(novelty="").order_by(), reverse=True)
        return [*novel, *ids.filter(novelty="").order_by("-pk")[: self.horizon]][: self.horizon]


class DecidingAdmin(ReadOnlyAdmin):
    """A list of work to accept or reject. What rests on one untrusted author comes first."""

    decide: Callable[[QuerySet[Any], str, Any], int]
    paginator = Queue

    def get_ordering(self, request: HttpRequest) -> Any:
        return [_NOVELTIES_FIRST, "-pk"]

    @admin.action(description="Accept: learn from them at once", permissions=["act"])
    def accept(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        decided = self.decide(rows, Review.Decision.ACCEPTED, request.user)
        self.message_user(request, f"Accepted {count(decided, 'correction')}.")

    @admin.action(description="Reject: take their effect away", permissions=["act"])
    def reject(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        decided = self.decide(rows, Review.Decision.REJECTED, request.user)
        self.message_user(request, f"Rejected {count(decided, 'correction')}.")

    @admin.action(description="Undo acceptance, rejection or editing", permissions=["act"])
    def undecide(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        decided = self.decide(rows, "", request.user)
        self.message_user(request, f"Took back the decision on {count(decided, 'correction')}.")


@admin.register(Review)
class ReviewAdmin(DecidingAdmin):
    decide = staticmethod(decisions.decide)
    form = CorrectionForm
    fieldsets = [(None, {"fields": _SHOWN}), ("Times", {"fields": _TIMES, "classes": ["collapse"]})]
    readonly_fields = [name for name in (*_SHOWN, *_TIMES) if name != "correction"]
    list_display = ["source", "changes", "ratings", "volunteer", "decision"]
    list_filter = [DecisionFilter, "step", *_BY_AUTHOR]
    list_select_related = ["sentence", "translation", "volunteer"]
    search_fields = ["correction"]
    search_help_text = (
        "Words of a correction, or @username. A sentence's page links to its reviews."
    )
    actions = ["accept", "reject", "undecide", "make_check_items"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Review], search_term: str
    ) -> tuple[QuerySet[Review], bool]:
        """Search by author or by words. Both at once would take a join, which is twice as slow."""
        if search_term.startswith("@"):
            return queryset.filter(
                volunteer__in=Volunteer.objects.named(search_term[1:].strip())
            ), False
        return super().get_search_results(request, queryset, search_term)

    def has_change_permission(self, request: HttpRequest, obj: Review | None = None) -> bool:
        return self.has_module_permission(request) and (not obj or obj.has_correction)

    def save_model(self, request: HttpRequest, obj: Review, form: Any, change: bool) -> None:
        if form.has_changed():
            decisions.edit(obj, obj.correction)

    @admin.display(description="Sentence")
    def source(self, review: Review) -> str:
        return shortened(review.sentence.text)

    @admin.display(description="Output, as corrected")
    def changes(self, review: Review) -> str:
        if review.correction:
            return _as_corrected(review)
        state = review.get_step_display() if review.finished_at else "Under way"
        return format_html('<i class="quiet">{}:</i> <bdi>{}</bdi>', state, review.output)

    @admin.display(ordering=list(steps.SCALES)[-1])
    def ratings(self, review: Review) -> str:
        """Show the ratings in one column, to leave room for the sentences."""
        if review.kind != Review.Kind.ORDINARY:
            return "Afresh" if review.kind == Review.Kind.AFRESH else "Check"
        return " and ".join(str(grade or "-") for grade in review.ratings)

    @admin.display(description="Volunteer")
    def author(self, review: Review) -> str:
        """Link to the author's work, since a curator cannot open their account's page."""
        return link(Contributor(pk=review.volunteer_id, username=review.volunteer.username))

    @admin.action(description="Use as check items, with these ratings", permissions=["act"])
    def make_check_items(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        made = decisions.make_check_items(reviews)
        self.message_user(request, f"Made {count(made, 'check item')}.")


@admin.register(Suggestion)
class SuggestionAdmin(DecidingAdmin):
    decide = staticmethod(decisions.decide_suggestions)
    list_display = ["sentence", "changes", "project", "volunteer", "decision", "replaced"]
    list_filter = [DecisionFilter, "replaced", *_BY_AUTHOR]
    list_select_related = ["project", "volunteer"]
    search_fields = ["source", "correction", "volunteer__username"]
    actions = ["accept", "reject", "undecide"]

    @admin.display
    def sentence(self, suggestion: Suggestion) -> str:
        return shortened(suggestion.source)

    @admin.display(description="Output, as corrected")
    def changes(self, suggestion: Suggestion) -> str:
        return _as_corrected(suggestion)

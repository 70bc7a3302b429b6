"""The admin's list of model versions."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import display_for_field
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from translation.admin.base import ReadOnlyAdmin, count, link, reporting_mistakes
from translation.errors import InputError
from translation.evaluation import studies
from translation.models import ModelVersion, System
from translation.versions import registry

_COMPARED = [
    *("created_at", "serving", "verdict", "reason", "recipe", "corrections"),
    *("held_out", "bleu", "chrf", "signature"),
]
_MADE_FROM = "baseline", "parent", "recipe", "corrections", "synthetic", "training"


def _two(chosen: QuerySet[ModelVersion]) -> list[ModelVersion]:
    if chosen.count() != 2:
        raise InputError("Select exactly two versions.")
    return list(chosen.order_by("number"))


def _fact(name: str, pair: list[ModelVersion]) -> tuple[str, list[str]]:
    """Return a field's label, and each version's value as the admin's other pages show it."""
    field: Any = ModelVersion._meta.get_field(name)
    values = (getattr(version, name) for version in pair)
    if name in {"bleu", "chrf"}:
        return field.verbose_name, ["-" if value is None else f"{value:.2f}" for value in values]
    return field.verbose_name, [display_for_field(value, field, "-") for value in values]


class ReplacedFilter(admin.SimpleListFilter):
    """Hides replaced instant updates, which are so many that they would bury the rest."""

    title = "replaced instant updates"
    parameter_name = "replaced"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("shown", "Shown")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        default, *others = super().choices(changelist)
        yield from ({**default, "display": "Hidden"}, *others)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.value() else queryset.filter(Q(parent=None) | Q(serving=True))


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = [
        *("__str__", "system", "serving", "verdict", "recipe"),
        *("corrections", "bleu", "chrf", "on_disk"),
    ]
    project_path = "system__project"
    list_filter = ["verdict", ReplacedFilter]
    list_select_related = ["system__project"]
    actions = ["promote", "roll_back", "compare", "second_round"]
    fieldsets = [
        (None, {"fields": ["system", "created_at", "promoted_at", "serving", "stored_in"]}),
        ("Check", {"fields": ["verdict", "reason", "held_out", "scores", "best", "signature"]}),
        ("Made from", {"fields": _MADE_FROM}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        return super().get_queryset(request).defer("learned")

    @admin.display(description="Model")
    def on_disk(self, version: ModelVersion) -> str:
        return ("Damaged" if version.damage else "Kept") if version.folder else "Discarded"

    @admin.display(description="Folder")
    def stored_in(self, version: ModelVersion) -> str:
        if not version.folder:
            return "Discarded. The version can be compared, but cannot serve again."
        return version.damage or version.folder

    @admin.display(description="Trained on")
    def training(self, version: ModelVersion) -> str:
        facts = version.trained_on
        sizes = {
            "sentence pair": facts.get("pairs"),
            "correction": facts.get("corrections"),
            "synthetic pair": facts.get("synthetic"),
        }
        used = ", ".join(count(number, noun) for noun, number in sizes.items() if number)
        unusable = facts.get("left_out", 0) + facts.get("corrections_left_out", 0)
        left_out = f" {unusable:,} more could not be used." if unusable else ""
        if pretrained := version.pretrained:
            used = f"{pretrained}, and {used}" if used else pretrained
        return f"{used or 'Nothing'}.{left_out} {facts.get('tuning', '')}".rstrip()

    @admin.display
    def scores(self, version: ModelVersion) -> str:
        rows = version.comparisons
        return render_to_string("admin/parts/comparisons.html", {"rows": rows}) if rows else "-"

    @admin.action(description="Promote the selected version", permissions=["act"])
    def promote(self, request: HttpRequest, chosen: QuerySet[ModelVersion]) -> None:
        with reporting_mistakes(request):
            if chosen.count() != 1:
                raise InputError("Select exactly one version.")
            version = chosen.get()
            registry.promote(version)
            messages.info(request, f"{version} will serve, with the trusted corrections added.")

    @admin.action(description="Roll their systems back to the version before", permissions=["act"])
    def roll_back(self, request: HttpRequest, chosen: QuerySet[ModelVersion]) -> None:
        for system in System.objects.filter(pk__in=chosen.values("system")):
            with reporting_mistakes(request):
                messages.info(request, f"{registry.roll_back(system)} of {system} will serve.")

    @admin.action(description="Compare two versions", permissions=["act"])
    def compare(self, request: HttpRequest, chosen: QuerySet[ModelVersion]) -> HttpResponse | None:
        with reporting_mistakes(request):
            old, new = pair = _two(chosen)
            alike = old.system_id == new.system_id
            facts = {
                **self.admin_site.each_context(request),
                "title": "Two versions",
                "versions": pair,
                "facts": [_fact(name, pair) for name in _COMPARED],
                "rows": [row for row in new.comparisons if alike and row["version"] == old.number],
            }
            return render(request, "admin/compare_versions.html", facts)
        return None

    @admin.action(description="Start a blind second round of two versions", permissions=["act"])
    def second_round(self, request: HttpRequest, chosen: QuerySet[ModelVersion]) -> None:
        with reporting_mistakes(request):
            started = studies.start_second_round(*_two(chosen))
            messages.info(request, link(started, "{} has started."))

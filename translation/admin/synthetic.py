"""Synthetic pairs in the admin: making them, reading them and deleting them."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from translation.admin.base import ReadOnly, count, link
from translation.admin.changelist import ProjectAdminBase, curated
from translation.admin.imports import StartsJobAdmin
from translation.errors import InputError
from translation.models import Synthesis, SyntheticPair, System
from translation.training import synthesis
from translation.versions import registry

_SYSTEMS = "system", "second", "back"


class SynthesisForm(forms.ModelForm[Synthesis]):
    class Meta:
        model = Synthesis
        fields = ["project", "file", "layout", "most", *_SYSTEMS]
        fields += ["least_agreement", "least_round_trip"]

    def clean(self) -> None:
        if not self.errors:
            try:
                synthesis.machine_side(Synthesis(**self.cleaned_data))
            except InputError as error:
                raise forms.ValidationError(str(error)) from error


@admin.register(Synthesis)
class SynthesisAdmin(StartsJobAdmin):
    list_display = ["__str__", "project", "text", "outcome"]
    list_select_related = ["project", "job"]
    form = SynthesisForm

    def get_fields(self, request: HttpRequest, obj: Synthesis | None = None) -> Any:
        if obj is None:
            return SynthesisForm.Meta.fields
        return ["project", "text", "systems", "outcome", "made"]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.related_model is System:
            own = registry.systems_with_a_model().filter(project__in=curated(request))
            usable = [system.pk for system in own if system.backend.can_translate]
            options["queryset"] = own.filter(pk__in=usable).select_related("project")
        return super().formfield_for_foreignkey(db_field, request, **options)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **options)
        if db_field.is_relation:
            field.widget = field.widget.widget  # without the buttons that add and edit
        return field

    @admin.display
    def text(self, row: Synthesis) -> str:
        return str(row.file.name).partition("/")[2] if row.file else "The project's sentences"

    @admin.display
    def systems(self, row: Synthesis) -> str:
        uses = "{} translates.", "{} has to agree.", "{} translates back."
        chosen = zip(uses, (row.system, row.second, row.back), strict=True)
        return " ".join(use.format(system) for use, system in chosen if system)

    @admin.display
    def outcome(self, row: Synthesis) -> str:
        return link(row.job, "{}: {}", row.job.progress or row.job.get_state_display())

    @admin.display(description="Pairs")
    def made(self, row: Synthesis) -> str:
        listing = reverse("admin:translation_syntheticpair_changelist")
        number = count(row.pairs.count(), "synthetic pair")
        return format_html('<a href="{}?synthesis={}">{}</a>', listing, row.pk, number)

    def save_model(self, request: HttpRequest, obj: Synthesis, form: Any, change: bool) -> None:
        synthesis.start(obj)

    def render_change_form(self, request: HttpRequest, context: Any, **options: Any) -> Any:  # type: ignore[override]
        context |= {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context, **options)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts the pairs, where Django would load and list them all."""
        pairs = SyntheticPair.objects.filter(synthesis__in=objs).count()
        return list(map(str, objs)), {"syntheses": len(objs), "synthetic pairs": pairs}, set(), []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Synthesis]) -> None:
        for row in queryset:
            synthesis.discard(row)


@admin.register(SyntheticPair)
class SyntheticPairAdmin(ReadOnly, ProjectAdminBase):
    list_display = ["source", "target", "machine_side", "agreement", "round_trip"]
    list_filter = ["machine_side"]
    search_fields = ["source", "target"]
    fields = ["project", "synthesis", "source", "target", "machine_side", "agreement", "round_trip"]

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[SyntheticPair]) -> None:
        synthesis.delete_pairs(queryset)

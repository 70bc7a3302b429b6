"""Starting an experiment in the admin, and reading its report."""

from copy import deepcopy
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join

from translation.admin.base import ReadOnlyAdmin
from translation.admin.changelist import curated
from translation.engine.recipe_names import THESIS_RECIPES, check_recipe
from translation.engine.registry import ENGINES
from translation.errors import InputError
from translation.evaluation import studies
from translation.models import Experiment
from translation.models.systems import recipe_choices
from translation.versions import registry

REPORT = "report.html"
DOWNLOADS = (".csv", ".tex")


class ExperimentForm(forms.ModelForm[Experiment]):
    system = forms.ModelChoiceField(
        registry.own_systems(), help_text="Its baseline is what every recipe starts from."
    )
    recipes = forms.MultipleChoiceField(
        choices=recipe_choices, initial=list(THESIS_RECIPES), widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Experiment
        fields = ["system", "recipes", "folds", "seed"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if (system := data.get("system")) and (engine := ENGINES.get(system.backend.engine)):
            try:
                for recipe in data.get("recipes", ()):
                    check_recipe(recipe, engine.recipes)
            except InputError as error:
                self.add_error("recipes", str(error))
        return super().clean() or data


@admin.register(Experiment)
class ExperimentAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "system", "compared", "folds", "progress", "report"]
    project_path = "system__project"
    list_select_related = ["system__project", "job"]
    form = ExperimentForm

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Experiment]:
        return super().get_queryset(request).defer("examples")

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)
        if field := deepcopy(form.base_fields.get("system")):
            field.queryset = field.queryset.filter(project__in=curated(request))
            form.base_fields["system"] = field
        return form

    def get_fields(self, request: HttpRequest, obj: Experiment | None = None) -> Any:
        if obj is None:
            return ExperimentForm.Meta.fields
        return ["system", "compared", "folds", "seed", "job", "progress", "report", "downloads"]

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        studies.start_experiment(obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.file)
        return [path("<int:pk>/files/<name>", view, name="experiment_file"), *super().get_urls()]

    def file(self, request: HttpRequest, pk: int, name: str) -> FileResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        file = get_object_or_404(self.get_queryset(request), pk=pk).files().get(name)
        if file is None:
            raise Http404
        return FileResponse(file.open("rb"), as_attachment=name.endswith(DOWNLOADS))

    @admin.display(description="Recipes")
    def compared(self, experiment: Experiment) -> str:
        return ", ".join(experiment.recipes)

    @admin.display
    def progress(self, experiment: Experiment) -> str:
        return experiment.job.progress or experiment.job.get_state_display()

    @admin.display
    def report(self, experiment: Experiment) -> str:
        if not experiment.folder:
            return "-"
        return format_html('<a href="{}">Read the report</a>', _address(experiment, REPORT))

    @admin.display
    def downloads(self, experiment: Experiment) -> str:
        files = ((_address(experiment, name), name) for name in experiment.files())
        return format_html_join("", '<div><a href="{}" download>{}</a></div>', files) or "-"


def _address(experiment: Experiment, name: str) -> str:
    return reverse("admin:experiment_file", args=[experiment.pk, name])

"""Projects in the admin, and what each needs next."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from translation.admin.base import count, reporting_mistakes
from translation.admin.changelist import ProjectAdminBase
from translation.analysis.sentence_filters import RULES
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job, Project, Sentence, System, Translation, Upload
from translation.models.systems import system_kinds
from translation.projects import baselines, changes, curation
from translation.versions import registry


class ProjectForm(forms.ModelForm[Project]):
    rules = forms.MultipleChoiceField(
        label="Leave out sentences",
        choices={name: rule.reason for name, rule in RULES.items()},
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    shared = forms.BooleanField(
        label="Start from the language pair’s baseline",
        required=False,
        initial=True,
        help_text="If another project has one. Nothing is trained or copied.",
    )

    class Meta:
        widgets = {"description": forms.Textarea({"rows": 3, "class": "vLargeTextField"})}
        help_texts = {
            "slug": "Its name in addresses and commands.",
            "source_code": "What is translated, as a code such as fi or pt_BR.",
            "target_code": "What volunteers write, such as en.",
        }


_SECTIONS: dict[str | None, Any] = {
    None: ["name", "slug", "description", "source_code", "target_code"],
    "Volunteers' work": [
        *("reviews_wanted", "agreement_share", "agreement_raters", "goal", "dictionary_link"),
        *("flags_to_retire", "retrain_after", "order"),
    ],
    "The translate page": ["translates_for", "earliest_year"],
    "Selection from later imports": ["min_words", "max_words", "rules", "sample_size", "seed"],
}


def _importing(project: Project, role: str = Upload.Role.REFERENCES) -> str:
    return f"{reverse('admin:translation_upload_add')}?project={project.pk}&role={role}"


def next_step(project: Project) -> str:
    """Return a link to what must be done next before volunteers can work in the project."""
    training = project.jobs.filter(kind=Job.Kind.TRAIN, state__in=Job.ACTIVE)
    can_translate = (
        project.systems.exclude(address="", model_name="").exists()
        or registry.systems_with_a_model().filter(project=project).exists()
    )
    if Translation.objects.filter(project=project, in_pool=True).exists():
        step = reverse("home"), "Send volunteers to the site"
    elif not (can_translate or training.exists()):
        step = _importing(project, Upload.Role.BASELINE), "Import a corpus to train a baseline on"
    elif not curation.for_volunteers(project).exists():
        step = _importing(project), "Import sentences for volunteers"
    else:
        job_list = reverse("admin:translation_job_changelist")
        step = f"{job_list}?project={project.slug}", "Wait for the first translations"
    return format_html('<a href="{}">{}</a>', *step)


@admin.register(Project)
class ProjectAdmin(ProjectAdminBase):
    project_path = "pk"
    form = ProjectForm
    fieldsets = [(title, {"fields": fields}) for title, fields in _SECTIONS.items()]
    list_display = ["name", "languages", next_step, "go_to"]
    actions = ["retrain", "translate", "share_baseline"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_delete_permission = has_add_permission

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["source_code", "target_code"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Project | None = None) -> Any:
        """Collapse all but the first section for a new project, which needs no more."""
        if obj:
            return self.fieldsets
        (_, first), *rest = _SECTIONS.items()
        closed = [(title, {"fields": fields, "classes": ["collapse"]}) for title, fields in rest]
        return [(None, {"fields": [*first, "shared"]}), *closed]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Project | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        """Offer only superusers the audience that may run up a paid service's bill."""
        form: Any = super().get_form(request, obj, *args, **options)
        costly, field = Project.Audience.ACCOUNTS_AT_A_COST, form.base_fields.get("translates_for")
        if field and obj and obj.translates_for != costly and not request.user.is_superuser:
            field.choices = [choice for choice in field.choices if choice[0] != costly]
        return form

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        curation.save_project(obj)
        if not change and form.cleaned_data["shared"] and baselines.of_pair(obj.langs):
            self._share(request, obj)
        if change and "order" in form.changed_data:
            curation.request_order(obj)

    @admin.display
    def languages(self, project: Project) -> str:
        return f"{project.source_language.name} to {project.target_language.name}"

    @admin.display
    def go_to(self, project: Project) -> str:
        pages = [
            (_importing(project), "Import"),
            (reverse("results", args=[project.slug]), "Results"),
            (reverse("export", args=[project.slug]), "Export"),
            (reverse("domains"), "Domains"),
        ]
        return format_html_join(" · ", '<a href="{}">{}</a>', pages)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Project]) -> None:
        with changes.changing(queryset.values_list("pk", flat=True)):
            if queryset.filter(Q(reviews__isnull=False) | Q(suggestions__isnull=False)).exists():
                raise InputError("A volunteer has begun work in it, so it is not deleted.")
            queryset.delete()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Count what would be deleted, without loading it. Volunteers' work prevents deletion."""
        ids = [project.pk for project in objs]
        sentences = Sentence.objects.filter(project__in=ids).count()
        work = [
            f"{project}: {count(number, noun)}"
            for project in objs
            for noun, rows in (("review", project.reviews), ("suggestion", project.suggestions))
            if (number := rows.count())
        ]
        listed = [f"{project}, with its systems, models and imports" for project in objs]
        return listed, {"projects": len(ids), "sentences": sentences}, set(), work

    @admin.action(description="Retrain now", permissions=["change"])
    def retrain(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._request(request, projects, Job.Kind.RETRAIN)

    @admin.action(description="Translate what is missing", permissions=["change"])
    def translate(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._request(request, projects, Job.Kind.TRANSLATE)

    @admin.action(description="Start afresh from the language pair’s baseline", permissions=["add"])
    def share_baseline(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        for project in projects:
            self._share(request, project)

    def _share(self, request: HttpRequest, project: Project) -> None:
        with reporting_mistakes(request):
            version = baselines.share(project)
            self.message_user(request, f"{version.system} starts from the shared baseline.")

    def _request(self, request: HttpRequest, projects: QuerySet[Project], kind: Job.Kind) -> None:
        for system in System.objects.filter(
            project__in=projects, kind__in=system_kinds(translates_new_text=True)
        ):
            self.message_user(request, f"{lifecycle.request(system, kind)} is queued for {system}.")

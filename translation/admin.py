from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from translation import admin_experiments, admin_versions, curation, jobs  # noqa: F401 (registers)
from translation.admin_base import ReadOnlyAdmin, ReadOnlyInline, count, shortened
from translation.fields import StoredTextField
from translation.formats.entries import MAX_CHARACTERS
from translation.models import Job, Project, Reference, Sentence, System, Translation


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin[Project]):
    list_display = ["name", "slug", "source_code", "target_code", "reviews_wanted", "retrain_after"]
    actions = ["retrain", "translate"]

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["source_code", "target_code"] if obj else []

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        curation.save_project(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Jobs and versions go with their project. Volunteers' work still protects it."""
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected

    @admin.action(description="Retrain now", permissions=["change"])
    def retrain(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._request(request, projects, Job.Kind.RETRAIN)

    @admin.action(description="Translate what is missing", permissions=["change"])
    def translate(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._request(request, projects, Job.Kind.TRANSLATE)

    def _request(self, request: HttpRequest, projects: QuerySet[Project], kind: Job.Kind) -> None:
        for system in System.objects.filter(project__in=projects):
            self.message_user(request, f"{jobs.request(system, kind)} is queued for {system}.")


class SentenceForm(forms.ModelForm[Sentence]):
    class Meta:
        model = Sentence
        fields = ["project", "text", "document"]
        field_classes = {"text": StoredTextField}

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if len(text) > MAX_CHARACTERS:
            raise forms.ValidationError(f"A sentence has at most {MAX_CHARACTERS:,} characters.")
        project = self.instance.project if self.instance.pk else self.cleaned_data.get("project")
        twins = Sentence.objects.filter(project=project, digest=curation.digest(text))
        if twins.exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("The project already has this sentence.")
        return text


class ReferenceInline(ReadOnlyInline):
    model = Reference
    fields = ["text"]


class TranslationInline(ReadOnlyInline):
    model = Translation
    fields = ["text", "system", "version", "second_round", "seen", "claims"]


@admin.register(Sentence)
class SentenceAdmin(admin.ModelAdmin[Sentence]):
    form = SentenceForm
    list_display = ["source", "project", "document", "held_out", "status", "status_reason"]
    list_filter = ["project", "status", "held_out"]
    list_select_related = ["project"]
    search_fields = ["text", "document"]
    show_full_result_count = False
    inlines = [TranslationInline, ReferenceInline]
    actions = ["retire", "restore"]

    def get_readonly_fields(self, request: HttpRequest, obj: Sentence | None = None) -> list[str]:
        if obj is None:
            return []
        # The document decides whether it is held out, and ratings are of the text that was shown.
        fixed = ["project", "document", "position", "held_out", "status", "status_reason"]
        translations = obj.translations.all()
        if request.method == "POST":
            translations = translations.select_for_update()  # so that none is seen meanwhile
        return ["text", *fixed] if any(each.seen for each in translations) else fixed

    def get_inlines(self, request: HttpRequest, obj: Sentence | None = None) -> list[Any]:
        return list(self.inlines) if obj else []

    def save_model(self, request: HttpRequest, obj: Sentence, form: Any, change: bool) -> None:
        if "text" in form.changed_data:
            curation.save_sentence(obj)

    @admin.display(description="Text")
    def source(self, sentence: Sentence) -> str:
        return shortened(sentence.text)

    @admin.action(description="Retire selected sentences", permissions=["change"])
    def retire(self, request: HttpRequest, sentences: QuerySet[Sentence]) -> None:
        retired = curation.set_status(sentences, Sentence.Status.RETIRED, "Retired by a curator.")
        self.message_user(request, f"Retired {count(retired, 'sentence')}.")

    @admin.action(description="Restore selected sentences", permissions=["change"])
    def restore(self, request: HttpRequest, sentences: QuerySet[Sentence]) -> None:
        restored = curation.set_status(sentences, Sentence.Status.ACTIVE)
        self.message_user(request, f"Restored {count(restored, 'sentence')}.")


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "system", "state", "progress", "created_at", "finished_at"]
    list_filter = ["system__project", "kind", "state"]
    exclude = ["again", "sent_at"]
    list_select_related = ["system__project"]

"""Sentences in the admin."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from translation.admin.base import ReadOnlyInline, address, count, shortened
from translation.admin.changelist import ProjectAdminBase
from translation.form_fields import StoredTextField
from translation.formats.entries import MAX_CHARACTERS
from translation.models import Project, Reference, Sentence, Translation
from translation.projects import curation


class SentenceForm(forms.ModelForm[Sentence]):
    class Meta:
        model = Sentence
        fields = ["project", "text", "document"]
        help_texts = {"text": "Once it has reviews or imported translations, rewording retires it."}
        field_classes = {"text": StoredTextField}

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if len(text) > MAX_CHARACTERS:
            raise forms.ValidationError(f"A sentence has at most {MAX_CHARACTERS:,} characters.")
        project = self.instance.project if self.instance.pk else self.cleaned_data.get("project")
        twins = Sentence.objects.filter(project=project, digest=curation.digest(text))
        if twins.exclude(pk__in=curation.wordings(self.instance.pk)).exists():
            raise forms.ValidationError(curation.DUPLICATE)
        return text


class ReferenceInline(ReadOnlyInline):
    model = Reference
    fields = ["text", "is_correction"]


class TranslationInline(ReadOnlyInline):
    model = Translation
    fields = ["text", "system", "version", "second_round", "seen", "claims"]


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(s, str(s.label)) for s in Sentence.Status if s != Sentence.Status.IMPORTING]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        # The index on status begins with the project.
        return queryset.filter(status=self.value(), project__in=Project.objects.all())


@admin.register(Sentence)
class SentenceAdmin(ProjectAdminBase):
    form = SentenceForm
    list_display = ["source", "project", "within", "words", "held_out", "status", "status_reason"]
    list_filter = [StatusFilter, "held_out"]
    list_select_related = ["project"]
    search_fields = ["text"]
    inlines = [TranslationInline, ReferenceInline]
    actions = ["retire", "restore"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sentence]:
        return super().get_queryset(request).exclude(status=Sentence.Status.IMPORTING)

    def get_readonly_fields(self, request: HttpRequest, obj: Sentence | None = None) -> list[str]:
        # A document that is held out bars its sentences from training.
        fixed = ["project", "document", "position", "held_out", "status", "status_reason"]
        spoilt = ["trained_on"] if obj and obj.trained_on else []
        return [*fixed, *spoilt, "replaces", "its_reviews"] if obj else []

    def response_change(self, request: HttpRequest, obj: Sentence) -> Any:
        if request.path == address(obj):
            return super().response_change(request, obj)
        self.message_user(request, "The other wording is retired, with all that was made of it.")
        return redirect(address(obj))

    def get_inlines(self, request: HttpRequest, obj: Sentence | None = None) -> list[Any]:
        return list(self.inlines) if obj else []

    def save_model(self, request: HttpRequest, obj: Sentence, form: Any, change: bool) -> None:
        if "text" in form.changed_data:
            curation.save_sentence(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Sentence]) -> None:
        curation.delete_sentences(queryset)

    @admin.display(description="Document")
    def within(self, sentence: Sentence) -> str:
        query = urlencode({"project": sentence.project.slug, "document": sentence.document})
        anchor = format_html('<a href="?{}">{}</a>', query, sentence.document)
        return anchor if sentence.document else "-"

    @admin.display(description="Reviews")
    def its_reviews(self, sentence: Sentence) -> str:
        listing = reverse("admin:feedback_review_changelist")
        return format_html('<a href="{}?sentence={}">Show them</a>', listing, sentence.pk)

    @admin.display(description="Text")
    def source(self, sentence: Sentence) -> str:
        return shortened(sentence.text)

    @admin.action(description="Retire selected sentences", permissions=["change"])
    def retire(self, request: HttpRequest, sentences: QuerySet[Sentence]) -> None:
        retired = curation.retire(sentences)
        self.message_user(request, f"Retired {count(retired, 'sentence')}.")

    @admin.action(description="Restore selected sentences", permissions=["change"])
    def restore(self, request: HttpRequest, sentences: QuerySet[Sentence]) -> None:
        restored = curation.restore(sentences)
        self.message_user(request, f"Restored {count(restored, 'sentence')}.")

"""The forms that check a text to translate and a suggestion, for both the page and the API."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback.accounts import signup
from feedback.models import Suggestion, Volunteer
from feedback.translator import documents, suggestions, translating
from feedback.translator.result import Result
from translation.errors import InputError
from translation.form_fields import StoredTextField
from translation.formats.entries import MAX_CHARACTERS, MAX_TRANSLATION_CHARACTERS
from translation.models import Project, System

NO_DOMAIN = "(none)"  # no project can have this slug


def pair_of(project: Project) -> str:
    return "-".join(project.langs)


def _pair_name(project: Project) -> str:
    names = {"source": project.source_language.name, "target": project.target_language.name}
    return gettext("%(source)s to %(target)s") % names


class TranslateForm(forms.Form):
    text = forms.CharField(
        label=_("Text"), required=False, widget=forms.Textarea({"rows": 7, "dir": "auto"})
    )
    file = forms.FileField(
        label=_("Or a text file"),
        required=False,
        widget=forms.FileInput({"accept": ".txt,.md,text/plain"}),
    )
    langs = forms.ChoiceField(label=_("Languages"), required=False)
    domain = forms.ChoiceField(label=_("Domain"), required=False)
    year = forms.IntegerField(
        label=_("Year written, if known"), required=False, min_value=1, max_value=9999
    )

    def __init__(self, systems: Sequence[System], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.systems = systems
        projects = [system.project for system in systems]
        groups: dict[str, list[tuple[str, str]]] = {}
        for project in projects:
            groups.setdefault(_pair_name(project), []).append((project.slug, project.name))
        general = [("", _("Choose for me")), (NO_DOMAIN, _("General text"))]
        fields: dict[str, Any] = self.fields
        fields["langs"].choices = {pair_of(project): _pair_name(project) for project in projects}
        fields["domain"].choices = [*general, *groups.items()]

    def translate(self, volunteer: Volunteer) -> Result:
        given = self.cleaned_data
        systems = [s for s in self.systems if given["langs"] in ("", pair_of(s.project))]
        if given["domain"] not in ("", NO_DOMAIN):
            systems = [system for system in systems if system.project.slug == given["domain"]]
        if not systems:
            raise InputError(gettext("That domain is for other languages."))
        if len({system.project.langs for system in systems}) > 1:
            raise InputError(gettext("Choose the languages."))
        text = given["text"]
        if given["file"]:  # it takes the box's place, as a browser will not send it a second time
            text = documents.read(given["file"])
            self.data = dict(self.data.items()) | {"text": text}
        fits = None if not given["domain"] else given["domain"] != NO_DOMAIN
        return translating.translate(volunteer, systems, text, fits=fits, year=given["year"])


class SuggestionForm(forms.Form):
    source = StoredTextField(max_length=MAX_CHARACTERS)
    correction = StoredTextField(
        max_length=MAX_TRANSLATION_CHARACTERS,
        error_messages={"required": _("Write a translation.")},
    )
    output = StoredTextField(max_length=MAX_TRANSLATION_CHARACTERS, required=False)
    licence = forms.CharField(required=False)  # the one that they were told of

    def clean_correction(self) -> str:
        correction: str = self.cleaned_data["correction"]
        if correction == self.fields["output"].to_python(self.data.get("output")):
            raise forms.ValidationError(_("This is the same as the translation. Change it first."))
        return correction

    def save(self, volunteer: Volunteer, project: Project) -> tuple[Suggestion, bool]:
        texts = dict(self.cleaned_data)
        if texts.pop("licence") == settings.LICENCE:
            signup.record_consent(volunteer)
        return suggestions.suggest(volunteer, project, **texts)

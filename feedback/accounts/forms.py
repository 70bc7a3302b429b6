"""What people tell us about themselves, at sign-up and later."""

from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from feedback.accounts import personal_data, signup
from feedback.models import Volunteer
from translation.languages import Language
from translation.models import Project

_SKILL = "skill_"


def _personal_fields(volunteer: Volunteer) -> dict[str, forms.Field]:
    """A skill for each of the site's languages, and an address if there is any use for one."""
    fields: dict[str, forms.Field] = {}
    if settings.EMAIL_URL:
        # Not named "email", which allauth would take over.
        fields["address"] = forms.EmailField(
            label=_("Email (optional)"),
            help_text=_("Only used if you forget your password."),
            required=False,
            max_length=254,
            initial=volunteer.email,
            widget=forms.EmailInput({"autocomplete": "email"}),
        )
    for code in dict.fromkeys(code for each in Project.objects.all() for code in each.langs):
        fields[_SKILL + code] = forms.ChoiceField(
            label=_("Language skill: %(language)s") % {"language": Language(code).name},
            choices=[("", _("Choose…")), *Volunteer.Skill.choices],
            initial=volunteer.skills.get(code),
            required=volunteer.pk is None,  # later, nothing stands in the way of opting out
        )
    return fields


def _describe(volunteer: Volunteer, data: dict[str, Any]) -> None:
    volunteer.email = data.get("address", volunteer.email)
    for name, level in data.items():
        if name.startswith(_SKILL) and level:
            volunteer.skills[name.removeprefix(_SKILL)] = level


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields |= _personal_fields(Volunteer())
        self.fields["consent"] = forms.BooleanField(
            label=_("My ratings and corrections may be published, with a pseudonym, under %s.")
            % settings.LICENCE,
            help_text=_(
                "Curators see your username with your work. While you are named in the high "
                "scores, your points can show which pseudonym is yours."
            ),
        )

    def save(self, request: HttpRequest) -> Volunteer:
        """Make the account in one write, so that no stranger has standing even for a moment."""
        invitation = signup.invitation(request)
        volunteer = Volunteer(
            username=self.cleaned_data["username"],
            invitation=invitation,
            stranger=bool(settings.SITE_URL) and invitation is None,
            licence=settings.LICENCE,
            consented_at=timezone.now(),
        )
        _describe(volunteer, self.cleaned_data)
        volunteer.set_password(self.cleaned_data["password1"])
        with transaction.atomic():
            volunteer.save()
        return volunteer


class PreferencesForm(forms.ModelForm[Volunteer]):
    class Meta:
        model = Volunteer
        fields = ["listed", "shows_corrections", "number_keys"]
        help_texts = {
            "listed": _("Your points can show which pseudonym is yours in published work."),
            "shows_corrections": _(
                "The high scores then link to them. Researchers, and anyone else with the "
                "published work, can match your name to your pseudonym."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = _personal_fields(self.instance) | self.fields

    def save(self, commit: bool = True) -> Volunteer:
        """Write only these fields, so that a decision or a deletion made meanwhile stands."""
        _describe(self.instance, self.cleaned_data)
        own = {
            name: getattr(self.instance, name) for name in ("email", "skills", *self.Meta.fields)
        }
        Volunteer.objects.filter(pk=self.instance.pk, is_active=True).update(**own)
        return self.instance


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Volunteer:
        volunteer: Volunteer = super().save(commit=False)
        personal_data.save_password(volunteer)
        return volunteer


class PasswordChangeForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    """Also asks for the old password."""


class DeletionForm(forms.Form):
    with_work = forms.BooleanField(
        label=_("Also delete my ratings and corrections"),
        help_text=_("The system then unlearns them. Published copies cannot be called back."),
        required=False,
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, volunteer: Volunteer, *args: Any) -> None:
        super().__init__(*args)
        self.volunteer = volunteer

    def clean_password(self) -> None:
        if not self.volunteer.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))

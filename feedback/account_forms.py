"""What people tell us about themselves, at sign-up and later."""

from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from feedback import accounts, joining
from feedback.models import Volunteer
from translation.languages import Language
from translation.models import Project

_SKILL = "skill_"


def _personal_fields(volunteer: Volunteer) -> dict[str, forms.Field]:
    """A skill for each of the site's languages, and an address if there is any use for one."""
    fields: dict[str, forms.Field] = {}
    if settings.EMAIL_URL:
        # Not named "email", which allauth would take over and keep a second copy of.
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


def _save_personal(volunteer: Volunteer, data: dict[str, Any], *also: str) -> None:
    volunteer.email = data.get("address", volunteer.email)
    for name, level in data.items():
        if name.startswith(_SKILL) and level:
            volunteer.skills[name.removeprefix(_SKILL)] = level
    # Only these, so that a curator's decision made meanwhile stands.
    volunteer.save(update_fields=["email", "skills", *also])


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields |= _personal_fields(Volunteer())
        self.fields["consent"] = forms.BooleanField(
            label=_("My ratings and corrections may be published, without my name, under %s.")
            % settings.LICENCE
        )

    def signup(self, request: HttpRequest, user: Volunteer) -> None:
        user.invitation = joining.invitation(request)
        user.stranger = bool(settings.SITE_URL) and user.invitation is None
        _save_personal(user, self.cleaned_data, "invitation", "stranger")
        joining.record_consent(user)


class PreferencesForm(forms.ModelForm[Volunteer]):
    class Meta:
        model = Volunteer
        fields = ["listed", "number_keys"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = _personal_fields(self.instance) | self.fields

    def save(self, commit: bool = True) -> Volunteer:
        _save_personal(self.instance, self.cleaned_data, *self.Meta.fields)
        return self.instance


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

    def clean(self) -> None:
        if accounts.is_last_admin(self.volunteer):
            raise forms.ValidationError(_("You are the only administrator. Appoint another first."))

"""Django's password pages, in our templates and within our rate limits."""

from typing import Any
from unicodedata import normalize

from django.conf import settings
from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _

from feedback.accounts import login_throttle, password_hashing, personal_data
from feedback.accounts.forms import NewPasswordForm, PasswordChangeForm
from feedback.throttling import rate_limits

_SAVED = _("Your new password is saved.")


@method_decorator(password_hashing.in_turn, name="post")
@method_decorator(
    rate_limits.limited(rate_limits.CONFIRM_PASSWORD, rate_limits.account), name="post"
)
class Change(SuccessMessageMixin[Any], views.PasswordChangeView):
    form_class = PasswordChangeForm
    template_name = "account/new_password.html"
    success_url = reverse_lazy("profile")
    success_message = _SAVED


@method_decorator(rate_limits.limited(rate_limits.RESET, rate_limits.address), name="post")
class Reset(views.PasswordResetView):
    template_name = "account/reset.html"
    email_template_name = "account/reset_email.txt"
    subject_template_name = "account/reset_subject.txt"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_email=bool(settings.EMAIL_URL), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.EMAIL_URL:
            return redirect("password_reset")
        try:
            # Folded as Django compares addresses, so that respelling one gains nothing.
            rate_limits.RESET_MAIL.spend(normalize("NFKC", form.cleaned_data["email"]).casefold())
        except rate_limits.ExceededError as error:
            return rate_limits.refusal(self.request, error)
        self.extra_email_context = {"root": personal_data.public_address(self.request, "/")[:-1]}
        return super().form_valid(form)


@method_decorator(password_hashing.in_turn, name="post")
class Choose(SuccessMessageMixin[Any], views.PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "account/new_password.html"
    success_url = reverse_lazy("account_login")
    success_message = _SAVED

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        login_throttle.remember_browser(
            response, form.user
        )  # so that no stranger's guesses keep it out
        return response

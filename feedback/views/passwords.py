"""Django's password pages, in our templates and within our rate limits."""

from typing import Any

from allauth.core import ratelimit
from allauth.decorators import rate_limit
from django.conf import settings
from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _

from feedback import accounts

_SAVED = _("Your new password is saved.")


@method_decorator(rate_limit(action="confirm_password"), name="post")
class Change(SuccessMessageMixin[Any], views.PasswordChangeView):
    template_name = "account/new_password.html"
    success_url = reverse_lazy("profile")
    success_message = _SAVED


class Reset(views.PasswordResetView):
    template_name = "account/reset.html"
    email_template_name = "account/reset_email.txt"
    subject_template_name = "account/reset_subject.txt"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_email=bool(settings.EMAIL_URL), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.EMAIL_URL:
            return redirect("password_reset")
        refusal: HttpResponse | None = ratelimit.consume_or_429(
            self.request, action="reset_password", key=form.cleaned_data["email"].lower()
        )
        self.extra_email_context = {"root": accounts.public_address(self.request, "/")[:-1]}
        return refusal or super().form_valid(form)


class Choose(SuccessMessageMixin[Any], views.PasswordResetConfirmView):
    template_name = "account/new_password.html"
    success_url = reverse_lazy("account_login")
    success_message = _SAVED

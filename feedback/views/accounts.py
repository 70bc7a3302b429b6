"""Invitations, and a volunteer's own page."""

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from feedback.accounts import password_hashing, personal_data, signup
from feedback.accounts.forms import DeletionForm, PreferencesForm
from feedback.throttling import rate_limits
from feedback.views import projects, visitor
from translation.errors import InputError


@require_safe
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if signup.accept_invitation(request, token):
        return redirect("account_signup")
    messages.warning(request, _("That invitation is no longer valid."))
    return redirect("home")


@login_required
@never_cache
def profile(request: HttpRequest) -> HttpResponse:
    volunteer = visitor.volunteer(request)
    form = PreferencesForm(request.POST if request.method == "POST" else None, instance=volunteer)
    if form.is_valid():
        form.save()
        messages.info(request, _("Your settings are saved."))
        return redirect("profile")
    standings = [
        {"score": score, **projects.progress(request, score.project)}
        for score in volunteer.scores.select_related("project").order_by("project__name")
    ]
    return render(request, "account/profile.html", {"form": form, "standings": standings})


@login_required
@require_safe
@never_cache
def download(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        personal_data.personal_data(visitor.volunteer(request)),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": 'attachment; filename="mtreview-data.json"'},
    )


@login_required
@password_hashing.in_turn
@rate_limits.limited(rate_limits.CONFIRM_PASSWORD, rate_limits.account)
def delete(request: HttpRequest) -> HttpResponse:
    volunteer = visitor.volunteer(request)
    form = DeletionForm(volunteer, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            personal_data.delete(volunteer, with_work=form.cleaned_data["with_work"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            logout(request)
            messages.info(request, _("Your account is deleted. Thank you for taking part."))
            return redirect("home")
    return render(request, "account/delete.html", {"form": form})

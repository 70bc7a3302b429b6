"""The translate page, and suggestions from it."""

from base64 import b64encode
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from feedback import standing
from feedback.throttling.translation_quota import SpentError
from feedback.translator import access, documents
from feedback.translator.forms import SuggestionForm, TranslateForm
from feedback.translator.translating import UnavailableError
from feedback.views import postponed, visitor
from translation.errors import InputError

_REFUSALS = {
    InputError: HTTPStatus.BAD_REQUEST,
    SpentError: HTTPStatus.TOO_MANY_REQUESTS,
    UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def _refused(form: forms.Form, error: Exception) -> HTTPStatus:
    """Show the form again, with the reason for refusing it and all that was typed."""
    form.add_error(None, str(error))
    return next(status for kind, status in _REFUSALS.items() if isinstance(error, kind))


@sensitive_post_parameters()
@login_required  # or the site could not know who has seen which source
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    volunteer = visitor.volunteer(request)
    systems = access.offered(volunteer)
    sent = (request.POST, request.FILES) if request.method == "POST" and systems else ()
    form = TranslateForm(systems, *sent)
    context: dict[str, Any] = {
        "form": form,
        "limits": documents.limits(),
        "licence": settings.LICENCE,
        "goes_outside": any(system.backend.metered for system in systems),
    }
    status = HTTPStatus.BAD_REQUEST if form.errors else HTTPStatus.OK
    if form.is_valid():
        try:
            result = form.translate(volunteer)
        except (InputError, SpentError, UnavailableError) as error:
            status = _refused(form, error)
        else:
            # The link holds the file itself, since the site keeps nothing to fetch it from.
            context |= {"result": result, "file": b64encode(f"{result.text}\n".encode()).decode()}
    return render(request, "feedback/translate.html", context, status=status)


@sensitive_post_parameters()
@never_cache
def suggest(request: HttpRequest, slug: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return postponed.to_login(request, SuggestionForm(request.POST))
    volunteer = visitor.volunteer(request)
    projects = {system.project.slug: system.project for system in access.offered(volunteer)}
    if slug not in projects:
        raise Http404
    if (sent := postponed.sent(request)) is None:
        return redirect("translate")
    form, status = SuggestionForm(sent), HTTPStatus.BAD_REQUEST
    if form.is_valid():
        try:
            form.save(volunteer, projects[slug])
            status = HTTPStatus.OK
        except (InputError, SpentError) as error:
            status = _refused(form, error)
    if request.method != "POST" and not form.errors:  # back from logging in
        thanks = _("Thank you. Your suggestion is stored for %(name)s.")
        messages.info(request, thanks % {"name": projects[slug].name})
        return redirect("translate")
    if form.errors and visitor.wants_fragment(request):
        status = HTTPStatus.BAD_REQUEST  # the only refusal that the script shows in place
    trusted = standing.of(projects[slug].pk, volunteer.pk).trusted
    context = {
        "form": form,
        "project": projects[slug],
        "licence": settings.LICENCE,
        "trusted": trusted,
    }
    return render(request, "feedback/suggestion.html", context, status=status)

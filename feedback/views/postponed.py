"""Keeps a form that was sent after its login had expired, until its sender has logged in again."""

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

_KEY = "postponed"  # in the session


def to_login(request: HttpRequest, form: forms.Form) -> HttpResponse:
    """Leads through the log-in and back. The form names its sender in a hidden field."""
    if request.method == "POST" and form.is_valid():
        fields = {name: request.POST.get(name, "") for name in form.fields}
        request.session[_KEY] = [request.path, request.POST.get("sender", "")[:20], fields]
    return redirect_to_login(request.path)


def sent(request: HttpRequest) -> dict[str, str] | None:
    """Returns what was posted to this address, either now or by the same person before a log-in."""
    if request.method == "POST":
        return request.POST.dict()
    path, sender, fields = request.session.pop(_KEY, (None, None, None))
    return fields if (path, sender) == (request.path, str(request.user.pk)) else None

"""Researchers' and curators' pages: results, exports, and a token for the API."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from feedback import exports
from feedback.accounts import personal_data, roles
from feedback.exports.bundle import Bundle
from feedback.exports.options import DownloadForm
from feedback.models import Token, Volunteer
from feedback.results import data, page
from feedback.views import visitor
from translation.domains import domain_report
from translation.models import Project


def _project(request: HttpRequest, slug: str) -> Project:
    return get_object_or_404(visitor.volunteer(request).studied(), slug=slug)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


@login_required
@require_safe
def results(request: HttpRequest, slug: str) -> HttpResponse:
    project = _project(request, slug)
    facts = {
        "sections": page.sections(project),
        "left_out": data.left_out(project),
        "behind": page.catch_up(project),
    }
    return render(request, "feedback/results.html", {"project": project, **facts})


@login_required
@require_safe
def figure(request: HttpRequest, slug: str, name: str, ending: str) -> HttpResponse:
    found, headers = page.figure(_project(request, slug), name), _attachment(f"{name}.{ending}")
    if found and found.svg and ending == "svg":
        return HttpResponse(found.svg, content_type="image/svg+xml", headers=headers)
    if found and found.table and ending == "csv":
        return HttpResponse(found.table.csv(), content_type="text/csv", headers=headers)
    raise Http404


def _studied(request: HttpRequest) -> QuerySet[Project]:
    if not (projects := visitor.volunteer(request).studied()).exists():
        raise Http404
    return projects


@login_required
@require_safe
def domains(request: HttpRequest) -> HttpResponse:
    rows = domain_report.rows(_studied(request))
    return render(request, "feedback/domains.html", {"rows": rows})


@login_required
@require_safe
def domains_csv(request: HttpRequest) -> HttpResponse:
    content = domain_report.table(_studied(request)).csv()
    return HttpResponse(content, content_type="text/csv", headers=_attachment("domains.csv"))


@login_required
@require_safe
def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    project, form = _project(request, slug), DownloadForm(request.GET or None, label_suffix="")
    names = [(name, name) for name in data.systems_of(project).values()]
    form.fields["system"].widget = forms.Select(choices=[("", "Any system"), *names])
    if form.is_valid():
        made = exports.make(project, form, visitor.volunteer(request))
        if made.written:
            return download(made, card=form.cleaned_data["card"] is not False)
        with made:
            form.add_error(None, f"The export would hold {made.report()}")
    return render(request, "feedback/export.html", {"project": project, "form": form})


def download(export: Bundle, *, card: bool) -> StreamingHttpResponse:
    name, content = export.download(card=card)
    kind = "application/zip" if name.endswith(".zip") else "application/octet-stream"
    report = export.report().encode("unicode_escape").decode()
    headers = {**_attachment(name), "Export-Report": report[:1000]}
    return StreamingHttpResponse(content, content_type=kind, headers=headers)


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def token(request: HttpRequest) -> HttpResponse:
    volunteer, issued = visitor.volunteer(request), None
    own = Token.objects.filter(volunteer=volunteer)
    if "revoke" in request.POST:
        own.delete()
    elif request.method == "POST":
        with transaction.atomic():
            Volunteer.objects.select_for_update(no_key=True).filter(pk=volunteer.pk).first()
            # A reload sends the form again, which then names a token that has been replaced.
            if request.POST.get("replaces", "") == _made_at(own.first()):
                issued = roles.issue_token(volunteer)
    context = {
        "issued": issued,
        "token": (current := own.first()),
        "made_at": _made_at(current),
        "example": personal_data.public_address(request, reverse("project-list")),
    }
    return render(request, "feedback/token.html", context)


def _made_at(token: Token | None) -> str:
    return token.created_at.isoformat() if token else ""

"""Importing in the admin: upload, preview, confirm, and follow the job."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from translation.admin import projects
from translation.admin.base import address, link, reporting_mistakes
from translation.admin.changelist import ProjectAdminBase
from translation.errors import InputError
from translation.formats.entries import Entry
from translation.imports import uploads
from translation.models import Job, Upload

REFRESH_SECONDS = 2
DOUBTS_SHOWN = 50
_COLUMNS = {
    "document": "Document",
    "position": "Position",
    "source": "Source",
    "target": "Translation",
    "output": "Output",
}


class StartsJobAdmin(ProjectAdminBase):
    """Pages for a row that starts a job, and is never edited. Its page reloads until that ends."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        return redirect(address(obj))

    def render_change_form(self, request: HttpRequest, context: Any, **options: Any) -> Any:  # type: ignore[override]
        response = super().render_change_form(request, context, **options)
        if (row := options["obj"]) and row.job and row.job.state in Job.ACTIVE:
            response["Refresh"] = REFRESH_SECONDS
        return response


def _filled_columns(entries: list[Entry]) -> dict[str, Any]:
    names = [name for name in _COLUMNS if any(getattr(entry, name) for entry in entries)]
    rows = [[getattr(entry, name) for name in names] for entry in entries]
    return {"header": [_COLUMNS[name] for name in names], "rows": rows}


@admin.register(Upload)
class UploadAdmin(StartsJobAdmin):
    list_display = ["__str__", "project", "role", "outcome", "created_at"]
    list_select_related = ["project", "job"]
    radio_fields = {"role": admin.VERTICAL}

    def get_fields(self, request: HttpRequest, obj: Upload | None = None) -> Any:
        if obj is None:
            return ["project", "file", "translations", "align", "role", "system", "layout"]
        return ["project", "role", "outcome", *["next_step"] * bool(obj.job)]

    @admin.display
    def outcome(self, upload: Upload) -> str:
        if upload.job is None:
            return "Waiting to be confirmed. Nothing is stored yet."
        job = upload.job
        state = "" if job.state == Job.State.CANCELLED else f"{job.get_state_display()}."
        return link(job, "{}: {} {}", state, job.progress)

    @admin.display
    def next_step(self, upload: Upload) -> str:
        return projects.next_step(upload.project)

    def render_change_form(self, request: HttpRequest, context: Any, **options: Any) -> Any:  # type: ignore[override]
        upload = options["obj"]
        if upload and upload.job is None:
            try:
                entries, alignment, checked, whole = uploads.preview(upload)
                context["preview"] = _filled_columns(entries) | {"checked": checked, "whole": whole}
                if alignment:
                    context |= {"alignment": alignment, "doubts": alignment.doubtful[:DOUBTS_SHOWN]}
            except InputError as error:
                context["fault"] = str(error)
        elif upload and upload.job.state == Job.State.FAILED:
            context["fault"] = f"Failed. {upload.job.progress}"
        return super().render_change_form(request, context, **options)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.doubts)
        return [path("<int:pk>/doubtful.tsv", view, name="upload_doubts"), *super().get_urls()]

    def doubts(self, request: HttpRequest, pk: int) -> HttpResponse:
        upload = get_object_or_404(self.get_queryset(request), pk=pk, align=True)
        with reporting_mistakes(request):
            return HttpResponse(
                uploads.doubts_table(upload),
                content_type="text/tab-separated-values; charset=utf-8",
                headers={"Content-Disposition": "attachment"},
            )
        return redirect(address(upload))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> Any:
        if "confirm" in request.POST and (upload := self.get_object(request, object_id)):
            uploads.confirm(upload)
            return redirect(address(upload))
        return super().change_view(request, object_id, *args, **options)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Upload]) -> None:
        for upload in queryset:
            uploads.discard(upload)

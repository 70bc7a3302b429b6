"""Jobs in the admin."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from translation.admin.base import ReadOnlyAdmin, link, reporting_mistakes
from translation.jobs import lifecycle
from translation.models import Job


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "owner", "state", "progress", "created_at", "finished_at"]
    list_filter = ["kind", "state"]
    exclude = ["again", "sent_at"]
    list_select_related = ["project", "system__project"]
    actions = ["retry", "cancel"]

    @admin.action(description="Retry", permissions=["act"])
    def retry(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen:
            with reporting_mistakes(request):
                self.message_user(request, link(lifecycle.retry(job), "{} is queued."))

    @admin.action(description="Cancel", permissions=["act"])
    def cancel(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen:
            with reporting_mistakes(request):
                lifecycle.cancel(job)
                self.message_user(request, f"{job} is cancelled.")

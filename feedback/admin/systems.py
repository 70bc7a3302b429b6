"""The admin's pages that say what volunteers preferred: systems, and second rounds."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html_join

from feedback.results import quality, verdicts
from feedback.results.data import Reviews
from feedback.results.significance import Contest
from translation.admin.base import ReadOnlyAdmin, link, reporting_mistakes
from translation.admin.systems import SystemAdminBase
from translation.evaluation import studies
from translation.models import Job, SecondRound, System


def _table(contests: list[Contest]) -> str:
    return render_to_string("admin/parts/contests.html", {"contests": contests})


@admin.register(System)
class SystemAdmin(SystemAdminBase):
    actions = ["retrain", "second_round", "ask_again"]

    def get_fields(self, request: HttpRequest, obj: System | None = None) -> Any:
        return [*super().get_fields(request, obj), *["mean_ratings"] * bool(obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: System | None = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), "mean_ratings"]

    @admin.display
    def mean_ratings(self, system: System) -> str:
        pairs = quality.contests(Reviews(system.project))
        tables = ([_table(contests)] for names, contests in pairs.items() if system.name in names)
        return format_html_join("", "{}", tables) or (
            "There is no other system to compare with. An import can add one."
        )

    @admin.action(
        description="Start a blind second round: baseline against serving", permissions=["change"]
    )
    def second_round(self, request: HttpRequest, systems: QuerySet[System]) -> None:
        for system in systems:
            with reporting_mistakes(request):
                started = studies.start_against_baseline(system)
                messages.info(request, link(started, "{} has started."))


@admin.register(SecondRound)
class SecondRoundAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "system", "old", "new", "progress"]
    project_path = "job__system__project"
    list_select_related = ["job", "old__system__project", "new"]
    fields = ["system", "old", "new", "job", "progress", "verdict"]
    actions = ["stop"]

    @admin.display
    def system(self, second_round: SecondRound) -> System:
        return second_round.old.system

    @admin.display
    def progress(self, second_round: SecondRound) -> str:
        job = second_round.job
        if second_round.ended_at:
            day = timezone.localdate(second_round.ended_at)
            return f"{'Stopped' if second_round.stopped else 'Completed'} on {day}."
        if job.state != Job.State.DONE:
            return job.progress or job.get_state_display()
        size = verdicts.offered(second_round).count()
        return f"{verdicts.waiting(second_round).count()} of {size} translations wait for a rating."

    @admin.display
    def verdict(self, second_round: SecondRound) -> str:
        if contests := verdicts.of(second_round):
            return _table(contests)
        if second_round.stopped:
            return "None, since it was stopped before its end."
        return "It comes at the end, when no translation waits for a rating."

    @admin.action(description="Stop, without a verdict", permissions=["act"])
    def stop(self, request: HttpRequest, second_rounds: QuerySet[SecondRound]) -> None:
        for second_round in second_rounds:
            with reporting_mistakes(request):
                studies.stop_second_round(second_round)
                messages.info(request, f"{second_round} has been stopped.")

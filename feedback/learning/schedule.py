"""Schedules retraining and requests to services, and tells volunteers how training stands."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from feedback.learning import training_data
from feedback.models import Review
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, System
from translation.systems.services.schedule import services, wake
from translation.versions import registry

TOP_UP = timedelta(seconds=10)


@dataclass(frozen=True)
class Status:
    busy: bool
    corrections_wanted: int
    serving: ModelVersion | None
    held_back: ModelVersion | None  # the newest version, if it was not promoted


def schedule_retraining() -> None:
    for system in registry.systems_with_a_model().select_related("project"):
        last = _last_retraining(system)
        idle = last is None or last.state not in Job.ACTIVE
        if idle and _corrections_wanted(system.project, last) == 0 and system.learns():
            lifecycle.request(system, Job.Kind.RETRAIN)


def keep_services_ahead() -> None:
    """Wake each service whose volunteers have moved on, as it translates only some way ahead."""
    for system in services().filter(due_at=None, trouble=""):
        reviews = Review.objects.filter(project=system.project_id).order_by("pk")
        latest = reviews.values_list("step_started_at", flat=True).last()
        last = system.jobs.filter(kind=Job.Kind.DRAFT).order_by("pk").last()
        if latest and (last is None or last.created_at < min(latest, timezone.now() - TOP_UP)):
            wake(services().filter(pk=system.pk))


def status(project: Project) -> Status | None:
    system = registry.first_system(project)
    if system is None:
        return None
    last = _last_retraining(system)
    wanted = _corrections_wanted(project, last)
    rows = system.versions.defer("learned")
    newest = rows.filter(parent=None).latest("number")
    learning = (Job.Kind.RETRAIN, Job.Kind.UPDATE, Job.Kind.TRANSLATE)
    under_way = system.jobs.filter(state__in=Job.ACTIVE, kind__in=learning, due_at=None)
    return Status(
        busy=wanted == 0 or under_way.exists(),
        corrections_wanted=wanted,
        serving=rows.filter(serving=True).first(),
        held_back=None if newest.promoted_at else newest,
    )


def _last_retraining(system: System) -> Job | None:
    return system.jobs.filter(kind=Job.Kind.RETRAIN).order_by("pk").last()


def _corrections_wanted(project: Project, last: Job | None) -> int:
    """Count the corrections still needed since the last run, even if that run failed."""
    since = (last.started_at or last.created_at) if last else None
    return project.retrain_after - training_data.count_since(project, since, project.retrain_after)

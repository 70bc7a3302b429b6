"""When a system is retrained, and what volunteers are told about it."""

from dataclasses import dataclass

from feedback import corrections
from translation import jobs, versions
from translation.models import Job, ModelVersion, Project, System


@dataclass(frozen=True)
class Status:
    busy: bool
    corrections_wanted: int
    serving: ModelVersion | None
    held_back: ModelVersion | None  # the newest version, if it was not promoted


def schedule_retraining() -> None:
    for system in versions.systems_with_a_model().select_related("project"):
        last = _last_retraining(system)
        if not _active(last) and _corrections_wanted(system.project, last) == 0:
            jobs.request(system, Job.Kind.RETRAIN)


def status(project: Project) -> Status | None:
    system = versions.first_system(project)
    if system is None:
        return None
    last = _last_retraining(system)
    wanted = _corrections_wanted(project, last)
    rows = system.versions.defer("learned")
    newest = rows.filter(parent=None).latest("number")
    learning = (Job.Kind.RETRAIN, Job.Kind.UPDATE, Job.Kind.TRANSLATE)
    return Status(
        busy=wanted == 0 or system.jobs.filter(state__in=Job.ACTIVE, kind__in=learning).exists(),
        corrections_wanted=wanted,
        serving=rows.filter(serving=True).first(),
        held_back=None if newest.promoted_at else newest,
    )


def _last_retraining(system: System) -> Job | None:
    return system.jobs.filter(kind=Job.Kind.RETRAIN).order_by("pk").last()


def _active(job: Job | None) -> bool:
    return job is not None and job.state in Job.ACTIVE


def _corrections_wanted(project: Project, last: Job | None) -> int:
    """Counted from the last run whatever came of it, so that a failure is not repeated forever."""
    new = corrections.usable(project)
    if last is not None:
        new = new.filter(finished_at__gt=last.started_at or last.created_at)
    return project.retrain_after - new[: project.retrain_after].count()

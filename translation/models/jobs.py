"""Background work, and the signs of life of the processes that do it."""

from typing import TypeAlias

from django.db import models

from translation.models import job_kinds
from translation.models.projects import Project
from translation.models.systems import System

_ACTIVE_AND_SHARED = models.Q(
    state__in=["queued", "running"], kind__in=job_kinds.kinds(shared=True)
)


class Job(models.Model):
    """One piece of background work, for a system or for a whole project. See job_kinds.py."""

    Kind: TypeAlias = job_kinds.Kind

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    system = models.ForeignKey(System, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=15, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.TextField(blank=True)
    log = models.TextField(blank=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    setbacks = models.PositiveIntegerField(default=0, help_text="Times that it was put off.")
    again = models.BooleanField(default=False, help_text="Asked for again while it was running.")
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, help_text="When it is next tried, if it was put off.")
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["system", "kind"], condition=_ACTIVE_AND_SHARED, name="one_active_job"
            ),
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=_ACTIVE_AND_SHARED & models.Q(system=None),
                name="one_active_job_a_project",
            ),
        ]

    def __str__(self) -> str:
        return f"Job {self.pk} ({self.get_kind_display().lower()})"

    @property
    def spec(self) -> job_kinds.JobSpec:
        return job_kinds.SPECS[self.kind]

    @property
    def owner(self) -> System | Project:
        return self.system or self.project


class Heartbeat(models.Model):
    name = models.CharField(max_length=50, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

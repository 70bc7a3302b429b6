"""Decides when a service is next asked, and waits longer after each failure."""

import random
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from translation.adapters.errors import Misconfigured, Throttled
from translation.jobs import lifecycle
from translation.models import Job, System
from translation.models.systems import system_kinds

FIRST_WAIT, LONGEST_WAIT, HOUR = 5.0, 900.0, 3600.0  # seconds


def services() -> QuerySet[System]:
    return System.objects.filter(kind__in=system_kinds(metered=True), paused=False)


def wake(systems: QuerySet[System]) -> None:
    """Have these services asked soon, except those that are waiting after a failure."""
    systems.filter(trouble="", due_at=None).update(due_at=timezone.now())


def note_failure(system: System, error: Exception, message: str) -> None:
    """Leave a service alone for as long as its error calls for, and show curators the message."""
    if isinstance(error, Misconfigured):
        # A quota is renewed and a ban lifted without anybody's help.
        put_off(system, f"{message} It is tried again in an hour, or when it is saved.", HOUR)
        return
    wait = min(FIRST_WAIT * 2 ** min(system.failures, 10), LONGEST_WAIT)
    wait = max(wait, error.seconds if isinstance(error, Throttled) else 0) * random.uniform(1, 1.2)
    put_off(system, f"{message} It is tried again in {wait:,.0f} seconds.", wait)


def put_off(system: System, trouble: str, seconds: float | None = None) -> None:
    system.trouble, system.failures = trouble, system.failures + 1
    system.due_at = None if seconds is None else timezone.now() + timedelta(seconds=seconds)
    system.save(update_fields=["trouble", "failures", "due_at"])


def resume(systems: QuerySet[System]) -> None:
    """Forget these services' failures and have them asked at once, as they may be mended."""
    systems.update(trouble="", failures=0, due_at=timezone.now())


def request_due() -> None:
    active = Job.objects.filter(system=OuterRef("pk"), kind=Job.Kind.DRAFT, state__in=Job.ACTIVE)
    for system in services().filter(~Exists(active), due_at__lte=timezone.now()):
        lifecycle.request(system, Job.Kind.DRAFT)

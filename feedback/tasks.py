"""Celery's tasks: `perform` does one job, and `tick` does all periodic work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery import shared_task
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from feedback.assignment import pool
from feedback.learning import novelties, schedule, training_data
from feedback.moderation import decisions
from feedback.results import verdicts
from translation.db import locks
from translation.domains import detection
from translation.imports import staging
from translation.jobs import heartbeats, lifecycle, queues, retries
from translation.jobs.lifecycle import Run
from translation.models.job_kinds import SPECS
from translation.systems.services.schedule import request_due
from translation.training import instant
from translation.versions import damage, pruning

logger = logging.getLogger(__name__)
_failing: set[str] = set()  # the parts of the tick whose failure has been logged


def update(run: Run) -> str:
    """Make an instant update, and act on what sifting the corrections found."""
    corrections, planted = training_data.sifted(run.project)
    report = instant.update(run, corrections, training_data.deleted)
    novelties.mark(run.system, corrections, planted.words)
    decisions.mute(run.project, planted.planters)
    return report


WORK = {kind: import_string(spec.work) for kind, spec in SPECS.items()}


@shared_task(name=queues.TASK)
def perform(job_id: int) -> None:
    lifecycle.perform(job_id, _work)


def _work(run: Run) -> str:
    with damage.watching(run):
        more = [training_data.for_learning(run.project)] if run.job.spec.takes_corrections else []
        return str(WORK[run.job.kind](run, *more))


def _sweep() -> None:
    if heartbeats.unbroken("scheduler"):
        lifecycle.sweep()


@shared_task
def tick() -> None:
    """Do all periodic work. Each part looks at the present state, so a lost tick loses nothing.

    Tidying can take long, so it has a lock of its own, and later ticks go on without it.
    """
    scheduling = (
        *(_sweep, pool.release_expired, schedule.schedule_retraining),
        *(schedule.keep_services_ahead, request_due, detection.schedule, lifecycle.dispatch),
    )
    tidying = (
        *(verdicts.advance, staging.settle_abandoned),
        *(damage.inspect_next, pruning.discard_replaced),
    )
    for name, parts in (("scheduling", scheduling), ("tidying", tidying)):
        with _reporting(name), locks.exclusive(name, wait=False) as ours:
            for part in parts if ours else ():
                with _reporting(f"{part.__module__}.{part.__name__}"):
                    part()


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    """Catch a failure so that it stops nothing else, and log it once, not on every tick."""
    try:
        yield
    except Exception as error:
        if name not in _failing:
            outage = isinstance(error, (*retries.DATABASE_ERRORS, BrokerError))
            line = retries.first_line(error)
            logger.error("%s failed, and is tried again: %s", name, line, exc_info=not outage)
        _failing.add(name)
    else:
        _failing.discard(name)

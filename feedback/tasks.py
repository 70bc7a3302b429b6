import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from celery import shared_task
from kombu.exceptions import OperationalError as BrokerError

from feedback.assignment import pool
from feedback.learning import impact, novelties, schedule, training_data
from feedback.moderation import decisions
from feedback.results import metrics_job, verdicts
from translation.db import locks
from translation.domains import corpus_statistics, detection
from translation.evaluation import experiments, second_rounds
from translation.imports import staging, uploads
from translation.jobs import heartbeats, lifecycle, queues, retries
from translation.jobs.lifecycle import Run
from translation.models import Job
from translation.systems import outside, prefetch, translate_job
from translation.training import instant, periodic, synthesis
from translation.training.training_set import Correction
from translation.versions import damage, pruning

logger = logging.getLogger(__name__)
_failing: set[str] = set()  # the parts of the tick whose failure has been logged


def _on_corrections(work: Callable[[Run, Sequence[Correction]], str]) -> Callable[[Run], str]:
    return lambda run: work(run, training_data.for_learning(run.system.project))


def _update(run: Run) -> str:
    corrections, planted = training_data.sifted(run.system.project)
    report = instant.update(run, corrections, training_data.deleted)
    novelties.mark(run.system, corrections, planted.words)
    decisions.mute(run.system.project, planted.planters)
    return report


WORK: dict[str, Callable[[Run], str]] = {
    Job.Kind.TRANSLATE: translate_job.translate_pending,
    Job.Kind.DRAFT: prefetch.draft_upcoming,
    Job.Kind.UPDATE: _update,
    Job.Kind.RETRAIN: _on_corrections(periodic.retrain),
    Job.Kind.EXPERIMENT: _on_corrections(experiments.perform),
    Job.Kind.FOLD: lambda run: experiments.perform_fold(run),
    Job.Kind.EFFECT: _on_corrections(impact.trace_wanted),
    Job.Kind.IMPORT: uploads.perform,
    Job.Kind.TRAIN: uploads.train,
    Job.Kind.ORDER: _on_corrections(corpus_statistics.put_in_order),
    Job.Kind.MEASURE: metrics_job.measure,
    Job.Kind.DOMAIN: _on_corrections(detection.describe),
    Job.Kind.SYNTHESISE: synthesis.perform,
    Job.Kind.SECOND_ROUND: second_rounds.prepare,
}


@shared_task(name=queues.TASK)
def perform(job_id: int) -> None:
    lifecycle.perform(job_id, _work)


def _work(run: Run) -> str:
    with damage.watching(run):
        return WORK[run.job.kind](run)


def _sweep() -> None:
    if heartbeats.unbroken("scheduler"):
        lifecycle.sweep()


@shared_task
def tick() -> None:
    """All periodic work. Each part looks at the present state, so a lost tick loses nothing.

    Tidying can take long, so it has a lock of its own, and later ticks go on without it.
    """
    scheduling = (
        *(_sweep, pool.release_expired, schedule.schedule_retraining),
        *(schedule.keep_services_ahead, outside.schedule, detection.schedule, lifecycle.dispatch),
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
    """A failure stops nothing else, and is logged once rather than on every tick."""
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

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from celery import shared_task
from kombu.exceptions import OperationalError as BrokerError

from feedback import effects, learning, measuring, moderation, novelties, pool, teaching, verdicts
from translation import (
    damage,
    domains,
    drafting,
    experiments,
    heartbeats,
    jobs,
    locks,
    outside,
    pruning,
    queues,
    retraining,
    second_rounds,
    setbacks,
    staging,
    surveying,
    synthesis,
    translating,
    updating,
    uploads,
)
from translation.jobs import Run
from translation.lessons import Correction
from translation.models import Job

logger = logging.getLogger(__name__)
_failing: set[str] = set()  # the parts of the tick whose failure has been logged


def _on_corrections(work: Callable[[Run, Sequence[Correction]], str]) -> Callable[[Run], str]:
    return lambda run: work(run, teaching.for_learning(run.system.project))


def _update(run: Run) -> str:
    corrections, planted = teaching.sifted(run.system.project)
    report = updating.update(run, corrections, teaching.deleted)
    novelties.mark(run.system, corrections, planted.words)
    moderation.mute(run.system.project, planted.planters)
    return report


WORK: dict[str, Callable[[Run], str]] = {
    Job.Kind.TRANSLATE: translating.translate_pending,
    Job.Kind.DRAFT: drafting.draft_upcoming,
    Job.Kind.UPDATE: _update,
    Job.Kind.RETRAIN: _on_corrections(retraining.retrain),
    Job.Kind.EXPERIMENT: _on_corrections(experiments.perform),
    Job.Kind.FOLD: lambda run: experiments.perform_fold(run),
    Job.Kind.EFFECT: _on_corrections(effects.trace_wanted),
    Job.Kind.IMPORT: uploads.perform,
    Job.Kind.TRAIN: uploads.train,
    Job.Kind.ORDER: _on_corrections(surveying.put_in_order),
    Job.Kind.MEASURE: measuring.measure,
    Job.Kind.DOMAIN: _on_corrections(domains.describe),
    Job.Kind.SYNTHESISE: synthesis.perform,
    Job.Kind.SECOND_ROUND: second_rounds.prepare,
}


@shared_task(name=queues.TASK)
def perform(job_id: int) -> None:
    jobs.perform(job_id, _work)


def _work(run: Run) -> str:
    with damage.watching(run):
        return WORK[run.job.kind](run)


def _sweep() -> None:
    if heartbeats.unbroken("scheduler"):
        jobs.sweep()


@shared_task
def tick() -> None:
    """All periodic work. Each part looks at the present state, so a lost tick loses nothing.

    Tidying can take long, so it has a lock of its own, and later ticks go on without it.
    """
    scheduling = (
        *(_sweep, pool.release_expired, learning.schedule_retraining),
        *(learning.keep_services_ahead, outside.schedule, domains.schedule, jobs.dispatch),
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
            outage = isinstance(error, (*setbacks.DATABASE_ERRORS, BrokerError))
            line = setbacks.first_line(error)
            logger.error("%s failed, and is tried again: %s", name, line, exc_info=not outage)
        _failing.add(name)
    else:
        _failing.discard(name)

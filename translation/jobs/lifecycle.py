"""The life of a job: requested, sent to a worker, claimed, and finished or swept up.

The row is the truth. A broker may lose a message or deliver it twice, so the scheduler sends
queued jobs again, and a worker runs one only after claiming it with a conditional update. Asking
for a job therefore works while the broker is down.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, Q, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from translation.db import clock
from translation.errors import InputError
from translation.jobs import heartbeats, queues, retries, watchdog
from translation.jobs.queues import send
from translation.models import Job, Project, System
from translation.models.job_kinds import kinds
from translation.models.systems import system_kinds

MAX_ATTEMPTS = 3
RESEND_AFTER = timedelta(seconds=5)
SEND_SECONDS = 0.05  # the longest that a broker can keep a volunteer from their next page
ROUTINE_KEPT = 10  # successes of each routine kind, for each owner
_READY = Q(state=Job.State.QUEUED) & (Q(due_at=None) | Q(due_at__lte=Now()))

_sender = ThreadPoolExecutor(1)
logger = logging.getLogger(__package__)


class ClaimLostError(Exception):
    """The job was cancelled, or this worker was taken for dead."""


class GaveWayError(Exception):
    """The job is back in the queue, and will begin again."""


class Run:
    """A worker's hold on one attempt at a job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.project
        self.concluded = False
        self._held = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)

    @property
    def system(self) -> System:
        """The job's system. A job that belongs to a whole project has none, and must not ask."""
        assert self.job.system
        return self.job.system

    def progress(self, message: str) -> None:
        self._update(progress=message)

    def log(self, message: str) -> None:
        """Report progress and keep it in the log. In a transaction, this holds the claim too."""
        self._update(**_logged(message))

    def give_way(self) -> None:
        """Put this job back in the queue if an external system has one waiting for the worker."""
        waiting = Job.objects.filter(
            _READY, kind__in=kinds(queue=self.job.spec.queue, owner="system")
        )
        if waiting.filter(system__kind__in=system_kinds(keeps_raw_output=True)).exists():
            self._update(state=Job.State.QUEUED, attempt=F("attempt") - 1, sent_at=Now())
            raise GaveWayError

    def beat(self) -> bool:
        return bool(self._held.update(heartbeat_at=Now()))

    def conclude(self, message: str) -> str:
        """End the job in the transaction that records its result, which no crash can then double.

        Nothing may be reported after it.
        """
        self.finish(Job.State.DONE, message)
        self.concluded = True
        return message

    @transaction.atomic
    def finish(self, state: Job.State, message: str) -> None:
        self.job.owner.lock()
        self._update(state=state, finished_at=clock.now(), **_logged(message))
        if self._asked_again():
            request(self.job.owner, Job.Kind(self.job.kind))
        if self.job.spec.routine:
            done = self.job.owner.jobs.filter(kind=self.job.kind, state=Job.State.DONE)
            done.filter(pk__in=done.order_by("-pk")[ROUTINE_KEPT:]).delete()
        level = logging.INFO if state == Job.State.DONE else logging.WARNING
        logger.log(level, "%s: %s %s: %s", self.project, self.job, state, message)

    @transaction.atomic
    def retry_later(self, reason: str) -> None:
        self.job.owner.lock()
        wait = timedelta() if self._asked_again() else retries.wait(self.job)
        message = f"{reason} It is tried again in {wait.total_seconds():,.0f} seconds."
        later = {"due_at": clock.now() + wait, "setbacks": F("setbacks") + 1, "sent_at": None}
        self._update(state=Job.State.QUEUED, **later, **_logged(message))
        logger.warning("%s: %s: %s", self.project, self.job, message)

    def _asked_again(self) -> bool:
        return Job.objects.filter(pk=self.job.pk, again=True).exists()

    def _update(self, **fields: Any) -> None:
        if not retries.reconnecting(partial(self._held.update, heartbeat_at=Now(), **fields)):
            raise ClaimLostError


@transaction.atomic
def request(owner: System | Project, kind: Job.Kind) -> Job:
    """See to it that a job of this kind starts after now. Requests that overlap share one."""
    owner.lock()
    job = owner.jobs.filter(state__in=Job.ACTIVE, kind=kind).first()
    if job is None:
        return create(owner, kind)
    # Whatever its state was a moment ago: a claim clears this, and waits for our commit.
    Job.objects.filter(pk=job.pk).update(again=True, due_at=None)
    return job


def create(owner: System | Project, kind: Job.Kind) -> Job:
    """Queue a new job, for the system or the project as its kind's row in job_kinds.py says."""
    if isinstance(owner, System):
        job = owner.jobs.create(kind=kind, project_id=owner.project_id)
    else:
        job = owner.jobs.create(kind=kind)
    transaction.on_commit(partial(_send_now, job))
    return job


def cancel(job: Job) -> None:
    """Cancel the job. Its worker stops when it next reports, and can record nothing more."""
    stopped = {"state": Job.State.CANCELLED, "finished_at": clock.now(), **_logged("Cancelled.")}
    if not Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(**stopped):
        raise InputError(f"{job} has already ended.")


@transaction.atomic
def retry(job: Job) -> Job:
    """Queue a failed or cancelled job again, and return the job that will do the work."""
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not ended.exists():
        raise InputError(f"{job} has neither failed nor been cancelled.")
    if job.spec.shared:
        return request(job.owner, Job.Kind(job.kind))
    _require_subject(ended.get())
    afresh = {"sent_at": None, "due_at": None, "finished_at": None, "setbacks": 0}
    ended.update(state=Job.State.QUEUED, **afresh, **_logged("Retried."))
    transaction.on_commit(partial(_send_now, job))
    return Job.objects.get(pk=job.pk)


def _require_subject(job: Job) -> None:
    if (subject := job.spec.subject) and not hasattr(job, subject[0]):
        raise InputError(f"{job} cannot run. {subject[1]}")


def dispatch() -> None:
    """Send the queued jobs whose message could not be sent, or seems to be lost.

    None seems lost while its queue has a message for each job, so they never pile up behind a long
    training or a worker that is down.
    """
    ready = list(Job.objects.filter(_READY).order_by("pk").only("kind", "sent_at"))
    overdue = clock.now() - RESEND_AFTER
    for queue in dict.fromkeys(job.spec.queue for job in ready):
        own = [job for job in ready if job.spec.queue == queue]
        lost = {job for job in own if job.sent_at and job.sent_at < overdue}
        if lost and queues.length(queue) >= len(own):
            lost.clear()
        for job in own:
            if job.sent_at is None or job in lost:
                send(job)
                _mark_sent(job)


def _send_now(job: Job) -> None:
    """Send the job's message from another thread, since a broker or a DNS look-up may hang."""
    try:
        _sender.submit(send, job).result(SEND_SECONDS)
        _mark_sent(job)
    except Exception as error:  # each broker has errors of its own
        if not isinstance(error, TimeoutError):
            logger.warning("Could not send %s, which the scheduler will try again: %s", job, error)


def _mark_sent(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(sent_at=Now())


@transaction.atomic
def claim(job_id: int) -> Run | None:
    job = Job.objects.filter(pk=job_id)
    claimed = job.filter(_READY).update(
        state=Job.State.RUNNING,
        attempt=F("attempt") + 1,
        again=False,
        due_at=None,
        started_at=clock.now(),
        heartbeat_at=Now(),
    )
    return Run(job.select_related("project", "system__project").get()) if claimed else None


def perform(job_id: int, work: Callable[[Run], str]) -> None:
    """Do the job if nobody else has it. `work` returns a sentence that says what came of it."""
    run = retries.reconnecting(partial(claim, job_id))
    if run is None:
        return
    pulse = heartbeats.Pulse(run.beat)
    pulse.start()
    try:
        with watchdog.watching(run.job.spec.queue, run.log):
            retries.reconnecting(_attempt(run, work), insist=True)
    except GaveWayError:
        logger.info("%s gave way to other jobs", run.job)
    except ClaimLostError:
        logger.warning("%s was cancelled, or handed to another worker", run.job)
    finally:
        pulse.stop()


def _attempt(run: Run, work: Callable[[Run], str]) -> Callable[[], None]:
    """Do the work, and return a function that records the outcome."""
    try:
        _require_subject(run.job)
        message = work(run)
    except (ClaimLostError, GaveWayError):
        raise
    except InputError as error:
        return partial(run.finish, Job.State.FAILED, str(error))
    except Exception as error:
        if reason := retries.describe(error, run.job):
            return partial(run.retry_later, reason)
        logger.exception("%s failed", run.job)
        return partial(run.finish, Job.State.FAILED, f"{type(error).__name__}: {error}")
    return (lambda: None) if run.concluded else partial(run.finish, Job.State.DONE, message)


def sweep(silent_since: datetime | None = None) -> None:
    """Queue the jobs of dead workers again, and give up on one that keeps killing them."""
    now = clock.now()
    silent = Job.objects.filter(
        state=Job.State.RUNNING, heartbeat_at__lt=silent_since or now - heartbeats.SILENCE
    )
    if not silent.exists():
        return
    with transaction.atomic():
        # A row that is locked is in a transaction of its worker, which holds its heartbeat up.
        unlocked = silent.select_for_update(skip_locked=True, no_key=True)
        orphans = silent.filter(pk__in=list(unlocked.values_list("pk", flat=True)))
        orphans.filter(attempt__gte=F("setbacks") + MAX_ATTEMPTS).update(
            state=Job.State.FAILED,
            finished_at=now,
            **_logged(f"Given up: its worker stopped {MAX_ATTEMPTS} times."),
        )
        orphans.update(
            state=Job.State.QUEUED, sent_at=None, **_logged("Its worker stopped. Queued again.")
        )


def _logged(message: str) -> dict[str, Any]:
    line = f"{timezone.localtime():%H:%M:%S} {message}\n"
    return {"progress": message, "log": Concat("log", Value(line), output_field=TextField())}

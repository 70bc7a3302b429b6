"""Starts experiments, and starts and stops second rounds, without loading the engine."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Experiment, Job, ModelVersion, SecondRound, System
from translation.projects import changes
from translation.versions import registry, retention


@transaction.atomic
def start_experiment(experiment: Experiment) -> None:
    experiment.job = lifecycle.create(experiment.system, Job.Kind.EXPERIMENT)
    experiment.save()


@transaction.atomic
def start_second_round(old: ModelVersion, new: ModelVersion) -> SecondRound:
    """Start a second round, unless the system has one under way."""
    if old.system_id != new.system_id:
        raise InputError("Select versions of one system. Systems are compared in every round.")
    changes.hold(old.system.project_id)
    old.system.lock()
    unended = SecondRound.objects.filter(job__system=old.system, ended_at=None)
    unprepared = Q(job__state__in=[Job.State.FAILED, Job.State.CANCELLED], translations=None)
    unended.filter(unprepared).update(ended_at=timezone.now(), stopped=True)
    if running := unended.first():
        raise InputError(f"{running} of {old.system} is under way. Wait for its end, or stop it.")
    retention.require_kept(old)
    retention.require_kept(new)
    job = lifecycle.create(old.system, Job.Kind.SECOND_ROUND)
    return SecondRound.objects.create(old=old, new=new, job=job)


def start_against_baseline(system: System) -> SecondRound:
    current = registry.current(system)
    if current is None or current.baseline is None:
        raise InputError(f"{system} has not learned from any corrections yet.")
    return start_second_round(current.baseline, current)


def stop_second_round(second_round: SecondRound) -> None:
    """End a second round without a verdict. Its ratings and corrections are kept."""
    with changes.changing([second_round.job.project_id]):
        unended = SecondRound.objects.filter(pk=second_round.pk, ended_at=None)
        if not unended.update(ended_at=timezone.now(), stopped=True):
            raise InputError(f"{second_round} has already ended.")
        with suppress(InputError):  # the job has done its part
            lifecycle.cancel(second_round.job)
        second_round.translations.filter(seen=False).delete()
        second_round.translations.update(quota=0, in_pool=False)

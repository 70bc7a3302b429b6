"""Cross-validates recipes on a project's own corrections, spread over the training workers.

The experiment's job hands out folds and goes back to the queue, so it never holds a worker while
it waits. Each time that they are all done it runs again from the start, with their results.
"""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NoReturn

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, QuerySet

from translation.db import clock
from translation.engine.examples import Example
from translation.engine.experiment.parts import Outputs, Part
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Experiment, Fold, Job, job_kinds
from translation.training import held_out
from translation.training.training_set import Correction
from translation.versions import registry

LOOK_AGAIN = timedelta(seconds=30)  # for a fold that has failed; the last good one wakes the job
_WAITING = "Waiting for its folds"


def perform(run: Run, corrections: Sequence[Correction]) -> str:
    experiment = run.job.experiment
    if stopped := _undone(experiment).exclude(job__state__in=Job.ACTIVE).first():
        _drop(_undone(experiment))
        if run.job.progress.startswith(_WAITING):  # and so has not just been retried
            raise InputError(f"{stopped.job} did not finish. {stopped.job.progress}")
    if not (experiment.baseline and experiment.baseline.folder):
        _begin(run, experiment, corrections)
    if _undone(experiment).exists():
        _wait(run, experiment)
    return _report(run, experiment)


def _begin(run: Run, experiment: Experiment, corrections: Sequence[Correction]) -> None:
    # Choosing a recipe is tuning too, so what is held out stays out.
    examples = [each.example for each in held_out.Split(run.system, corrections).training]
    if len(examples) < experiment.folds:
        raise InputError(
            f"{experiment.folds} folds take at least as many corrections, and the project has "
            f"{len(examples)} that are not held out."
        )
    experiment.baseline, experiment.examples = registry.basis(run.system).origin, examples
    with transaction.atomic():
        _drop(experiment.parts.all())  # those of a baseline that has been discarded since
        experiment.save(update_fields=["baseline", "examples"])
        used = f"{len(examples):,} of {len(corrections):,}"
        run.log(f"Using {used} corrections; the rest are held out.")


def _report(run: Run, experiment: Experiment) -> str:
    from translation.engine.experiment.runner import run_experiment  # loads Numba

    model, examples = _fixed(experiment)
    folder = Path(settings.EXPERIMENTS_DIR, f"{experiment.pk}-{uuid.uuid4().hex[:12]}")
    run_experiment(
        model,
        examples,
        folder,
        recipes=experiment.recipes,
        folds=experiment.folds,
        seed=experiment.seed,
        progress=run.progress,
        spread=partial(_spread, run, experiment),
    )
    with transaction.atomic():
        message = run.conclude(f"The report on {len(examples):,} corrections is ready.")
        Experiment.objects.filter(pk=experiment.pk).update(folder=folder.name, examples=[])
        experiment.parts.all().delete()
    return message


def _fixed(experiment: Experiment) -> tuple[Path, list[Example]]:
    assert experiment.baseline
    return experiment.baseline.path, [Example(*row) for row in experiment.examples]


def _spread(run: Run, experiment: Experiment, parts: Sequence[Part]) -> list[Outputs]:
    done = {str(Part(*fold.part)): fold.outputs for fold in experiment.parts.all()}
    if missing := [part for part in parts if str(part) not in done]:
        with transaction.atomic():
            for part in missing:
                experiment.parts.create(part=part, job=lifecycle.create(run.system, Job.Kind.FOLD))
            run.log(f"Handed out {len(missing)} folds.")
        _wait(run, experiment)
    return [done[str(part)] or {} for part in parts]


def _wait(run: Run, experiment: Experiment) -> NoReturn:
    with transaction.atomic():
        run.system.lock()
        run.progress(_waiting(experiment))
        _requeue(run, clock.now() + LOOK_AGAIN if _undone(experiment).exists() else None)
    raise lifecycle.GaveWayError


def _waiting(experiment: Experiment) -> str:
    return f"{_WAITING}: {_undone(experiment).count()} of {experiment.parts.count()} are left."


def _requeue(run: Run, due_at: datetime | None = None) -> None:
    """Put the running job back in the queue, without counting an attempt."""
    # The caller has just reported its progress, and so still holds the claim.
    Job.objects.filter(pk=run.job.pk).update(
        state=Job.State.QUEUED, attempt=F("attempt") - 1, sent_at=None, due_at=due_at
    )


def _undone(experiment: Experiment) -> QuerySet[Fold]:
    return experiment.parts.filter(outputs__isnull=True)


@transaction.atomic
def _drop(folds: QuerySet[Fold]) -> None:
    active = Job.objects.filter(pk__in=folds.values("job"), state__in=Job.ACTIVE)
    for job in active.order_by("pk").select_for_update():
        lifecycle.cancel(job)
    folds.delete()


def perform_fold(run: Run) -> str:
    from translation.engine.experiment.cross_validation import CrossValidation  # loads Numba

    fold = Fold.objects.filter(job=run.job).first()
    if fold is None:
        raise InputError("Its experiment has stopped. Retry the experiment's own job.")
    experiment, part = fold.experiment, Part(*fold.part)
    leader = Job.objects.filter(pk=experiment.job_id)

    def progress(message: str) -> None:
        if not leader.filter(state__in=Job.ACTIVE).exists():
            _drop(_undone(experiment))
        run.progress(f"{experiment}: {message}.")

    progress(f"{part} begins")
    _let_others_go_first(run, experiment)
    validation = CrossValidation(*_fixed(experiment), experiment.folds, experiment.seed)
    outputs = validation.translate(part, progress)
    with transaction.atomic():
        run.system.lock()
        message = run.conclude(f"{experiment}: {part} is done.")
        experiment.parts.filter(pk=fold.pk).update(outputs=outputs)
        waiting = leader.filter(state=Job.State.QUEUED, progress__startswith=_WAITING)
        waiting.update(progress=_waiting(experiment))
        if not _undone(experiment).exists():
            waiting.update(due_at=None)
    return message


def _let_others_go_first(run: Run, experiment: Experiment) -> None:
    """Requeue this fold if another job has already waited through a whole fold."""
    kinds = set(job_kinds.kinds(queue=run.job.spec.queue)) - {Job.Kind.EXPERIMENT, Job.Kind.FOLD}
    others = Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds, due_at=None)
    last = experiment.parts.aggregate(last=Max("job__finished_at"))["last"]
    if last and others.filter(created_at__lte=last).exists():
        with transaction.atomic():
            run.progress(f"{experiment}: this fold lets other jobs go first.")
            _requeue(run)
        raise lifecycle.GaveWayError

"""The experiment job: cross-validating recipes on a project's own corrections."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from translation import held_out, versions
from translation.engine.errors import InputError
from translation.jobs import Run
from translation.lessons import Correction
from translation.models import Experiment


def perform(run: Run, corrections: Sequence[Correction]) -> str:
    from translation.engine.experiment.runner import run_experiment  # loads Numba

    experiment = run.job.experiment
    baseline = versions.promoted(run.system).origin
    # Choosing a recipe is tuning too, so what is held out stays out.
    examples = [each.example for each in held_out.Split(run.system.project, corrections).training]
    if len(examples) < experiment.folds:
        raise InputError(
            f"{experiment.folds} folds take at least as many corrections, and the project has "
            f"{len(examples)} that are not held out."
        )
    run.log(f"Using {len(examples):,} of {len(corrections):,} corrections; the rest are held out.")
    folder = Path(settings.EXPERIMENTS_DIR, f"{experiment.pk}-{uuid.uuid4().hex[:12]}")
    run_experiment(
        baseline.path,
        examples,
        folder,
        recipes=experiment.recipes,
        folds=experiment.folds,
        seed=experiment.seed,
        progress=run.log,
    )
    Experiment.objects.filter(pk=experiment.pk).update(folder=folder.name)
    return f"The report on {len(examples):,} corrections is ready."

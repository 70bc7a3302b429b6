"""Experiments, second rounds and corpus comparisons, each of which a job carries out."""

from pathlib import Path

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from translation.engine.experiment.parts import MAX_FOLDS
from translation.models.jobs import Job
from translation.models.systems import ModelVersion, System


class Experiment(models.Model):
    """A cross-validation of recipes on the project's corrections."""

    system = models.ForeignKey(System, models.CASCADE, related_name="experiments")
    recipes = models.JSONField()
    folds = models.PositiveSmallIntegerField(
        default=10, validators=[MinValueValidator(2), MaxValueValidator(MAX_FOLDS)]
    )
    seed = models.PositiveIntegerField(default=0, help_text="The same seed gives the same report.")
    job = models.OneToOneField(Job, models.CASCADE, related_name="experiment")
    folder = models.CharField(max_length=100, blank=True)
    # Fixed when it begins, so that all folds work on the same whenever they run.
    baseline = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    examples = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Experiment {self.pk}"

    def files(self) -> dict[str, Path]:
        """List the report's files by name. There are none until it is finished."""
        found = Path(settings.EXPERIMENTS_DIR, self.folder).glob("*") if self.folder else ()
        return {path.name: path for path in sorted(found)}


class Fold(models.Model):
    """A part of an unfinished experiment, which any training worker can do."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="parts")
    part = models.JSONField()
    job = models.OneToOneField(Job, models.CASCADE, related_name="fold")
    outputs = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Fold {self.pk}"


class SecondRound(models.Model):
    """Two versions' translations of the same sentences, put before volunteers blind."""

    old = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    new = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, related_name="second_round")
    ended_at = models.DateTimeField(null=True, help_text="Later ratings are not in its verdict.")
    stopped = models.BooleanField(default=False, help_text="It ended early, and has no verdict.")

    def __str__(self) -> str:
        return f"Second round {self.pk}"


class CorpusComparison(models.Model):
    """The latest comparison of a project's text with its baseline's. See corpus_statistics.py."""

    project = models.OneToOneField("Project", models.CASCADE, primary_key=True)
    basis = models.CharField(max_length=60)
    findings = models.JSONField()

    def __str__(self) -> str:
        return f"Comparison for {self.project}"

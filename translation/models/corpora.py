"""Synthetic pairs. They have a table of their own, so that nothing takes them for human work."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from translation.formats import synthetic
from translation.formats.entries import LAYOUTS
from translation.models.imports import own_folder, within_limit
from translation.models.jobs import Job
from translation.models.projects import Project, Sentence
from translation.models.systems import System

MOST_PAIRS = 100_000  # from one run


class Synthesis(models.Model):
    """A request to make synthetic pairs, by translating text of one language and filtering it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="syntheses")
    file = models.FileField(
        upload_to=own_folder,
        max_length=300,
        blank=True,
        validators=[within_limit],
        help_text="Text in either language. Without it, the sentences that nobody has reviewed.",
    )
    layout = models.CharField(max_length=10, choices=LAYOUTS, default="auto")
    system = models.ForeignKey(
        System,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Translates the text. For text in the project's target language, choose a "
        "system of a project that runs the other way.",
    )
    second = models.ForeignKey(
        System,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="second system",
        help_text="Translates the text too. A pair is kept only if the two agree.",
    )
    back = models.ForeignKey(
        System,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="system back",
        help_text="Translates the translation back. A pair is kept only if the text returns.",
    )
    least_agreement = models.PositiveSmallIntegerField(
        default=synthetic.LEAST_AGREEMENT,
        validators=[MaxValueValidator(100)],
        help_text="The percentage of words that the two systems must share.",
    )
    least_round_trip = models.PositiveSmallIntegerField(
        default=synthetic.LEAST_ROUND_TRIP,
        validators=[MaxValueValidator(100)],
        help_text="The BLEU that the back-translation must reach against the text.",
    )
    most = models.PositiveIntegerField(
        "most sentences",
        default=2_000,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_PAIRS)],
        help_text="Stop when this many have been translated.",
    )
    job = models.OneToOneField(Job, models.CASCADE, related_name="synthesis")

    class Meta:
        verbose_name_plural = "syntheses"

    def __str__(self) -> str:
        return f"Synthesis {self.pk}"


class SyntheticPair(models.Model):
    class Side(models.TextChoices):
        SOURCE = synthetic.SOURCE
        TARGET = synthetic.TARGET

    project = models.ForeignKey(Project, models.CASCADE, related_name="synthetic_pairs")
    synthesis = models.ForeignKey(Synthesis, models.CASCADE, related_name="pairs")
    source = models.TextField()
    target = models.TextField()
    machine_side = models.CharField("machine-written side", max_length=6, choices=Side)
    digest = models.CharField(max_length=32, editable=False)  # of the other side
    sentence = models.ForeignKey(
        Sentence,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="The project's sentence that has this source, if it had one.",
    )
    agreement = models.PositiveSmallIntegerField(null=True)
    round_trip = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "digest"], name="synthetic_pair_once")
        ]

    def __str__(self) -> str:
        return f"Synthetic pair {self.pk}"

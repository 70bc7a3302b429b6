"""The systems that translate for a project, and the versions of their models."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.module_loading import import_string

from translation.adapters.endpoint import KEY_PREFIX
from translation.engine.recipe_names import RECIPES
from translation.models.projects import Project

if TYPE_CHECKING:
    from translation.systems.base import Backend


def backends() -> dict[str, type["Backend"]]:
    """Load the registry of kinds: by the name that a system stores, its backend."""
    return {name: import_string(path) for name, path in settings.SYSTEM_KINDS.items()}


def system_kinds(**traits: bool | str) -> list[str]:
    """Name the kinds whose backends have these traits, for use in a query."""
    return [
        name
        for name, backend in backends().items()
        if all(getattr(backend, trait) == value for trait, value in traits.items())
    ]


def recipe_choices() -> list[tuple[str, str]]:
    return [(name, f"{name}: {description}") for name, description in RECIPES.items()]


class System(models.Model):
    NAME_LENGTH = 100

    class Learning(models.TextChoices):
        AUTO = "auto", "Yes, unless it is imported output that is compared with another system"
        ON = "on", "Yes"
        OFF = "off", "No"

    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=NAME_LENGTH, help_text="Volunteers never see it.")
    recipe = models.CharField(
        max_length=30,
        choices=recipe_choices,
        default="auto",
        help_text="How it learns from corrections. Changing it starts a retraining.",
    )
    kind = models.CharField(max_length=20, default="phrase-based", editable=False)
    withdrawn = models.BooleanField(
        default=False, help_text="It only keeps what volunteers saw of output that is now gone."
    )
    learning = models.CharField(
        "learns from corrections",
        max_length=4,
        choices=Learning,
        default=Learning.AUTO,
        help_text="Choose No if volunteers are to rate the system as it came.",
    )

    address = models.CharField(
        max_length=300,
        blank=True,
        help_text="Of a service or of Moses, such as http://localhost:5000 or "
        "https://api.openai.com/v1. The project's sentences are sent there, and to a chat model "
        "its corrections too.",
    )
    model_name = models.CharField(
        "model",
        max_length=200,
        blank=True,
        help_text="A chat model's name, or a neural model's name on the Hugging Face Hub or its "
        "folder. Left empty, a neural model is Helsinki-NLP's OPUS-MT for the project's languages.",
    )
    key_variable = models.CharField(
        max_length=100,
        blank=True,
        help_text=f"The name of the environment variable with the key, if it takes one: "
        f"{KEY_PREFIX}…",
    )
    paused = models.BooleanField(
        default=False,
        help_text="Nothing is sent to a service meanwhile, and volunteers get no imported output.",
    )
    # See prefetch.py.
    due_at = models.DateTimeField(null=True, help_text="When the service is next asked.")
    trouble = models.TextField(blank=True, help_text="Why it last failed, until it works again.")
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="system_name")]

    def __str__(self) -> str:
        return f"{self.project}: {self.name}"

    def clean(self) -> None:
        """Refuse a name that is taken. Django does not, as the form leaves the project out."""
        others = System.objects.filter(project=self.project_id).exclude(pk=self.pk)
        if others.filter(name=self.name).exists():
            raise ValidationError({"name": "The project has another system of this name."})

    @property
    def backend(self) -> "Backend":
        return backends()[self.kind](self)

    def rivals(self) -> "models.QuerySet[System]":
        """Find the project's other systems that volunteers may get translations of."""
        own = {"system": models.OuterRef("pk")}
        has_model = models.Exists(ModelVersion.objects.filter(**own))
        has_output = models.Exists(self.translations.model.objects.filter(**own))
        others = System.objects.filter(project=self.project_id).exclude(pk=self.pk)
        return others.filter(has_model | has_output, withdrawn=False)

    def learns(self) -> bool:
        """Say whether it learns from corrections now."""
        if self.withdrawn:
            return False
        if self.learning == self.Learning.AUTO:
            return self.backend.learns_beside_others or not self.rivals().exists()
        return self.learning == self.Learning.ON

    def lock(self) -> None:
        """Make others who change the system's jobs or versions wait until the transaction ends."""
        System.objects.select_for_update(no_key=True).filter(pk=self.pk).first()


class ModelVersion(models.Model):
    """An immutable model folder, what it was made from, and how it did on held-out sentences."""

    class Verdict(models.TextChoices):
        BASELINE = "baseline"
        NO_WORSE = "no_worse"
        WORSE = "worse"
        UNCHECKED = "unchecked"
        INSTANT = "instant", "Instant update"

    system = models.ForeignKey(System, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=100, help_text="Empty once it has been discarded.")
    format = models.PositiveSmallIntegerField("folder format")
    trained_on = models.JSONField()
    outside = models.BooleanField(default=False, help_text="It has no tables for the decoder.")
    baseline = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    parent = models.ForeignKey(
        "self",
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="The promoted version that an instant update takes its weights from.",
    )
    recipe = models.CharField(max_length=30, blank=True)
    corrections = models.PositiveIntegerField(default=0)
    learned = models.JSONField(default=list, help_text="The ids of those corrections.")
    fingerprint = models.CharField(max_length=32, blank=True, help_text="Of their wordings.")
    dormant = models.JSONField(
        default=list, help_text="The ids of others that had served, which may return unchecked."
    )
    synthetic = models.PositiveIntegerField("synthetic pairs", default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    verdict = models.CharField(max_length=10, choices=Verdict)
    reason = models.TextField(blank=True)
    held_out = models.PositiveIntegerField("held-out sentences", default=0)
    bleu = models.FloatField("BLEU", null=True)
    chrf = models.FloatField("chrF", null=True)
    signature = models.TextField(blank=True)
    comparisons = models.JSONField(default=list)
    best = models.ForeignKey(
        "self",
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="An earlier version that this one was not seen to match, and the next must.",
    )

    # See registry.py.
    promoted_at = models.DateTimeField(null=True)
    current_since = models.DateTimeField(null=True)
    serving = models.BooleanField(default=False)
    erased = models.BooleanField(default=False, help_text="It learned what has been deleted since.")
    damage = models.TextField(blank=True, help_text="What is wrong with its folder, if anything.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["system", "number"], name="version_number"),
            models.UniqueConstraint(
                fields=["system"], condition=models.Q(serving=True), name="one_serving_version"
            ),
        ]
        indexes = [
            models.Index(fields=["system", "current_since"], name="current_version"),
            models.Index(fields=["system"], condition=~models.Q(folder=""), name="stored_versions"),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def path(self) -> Path:
        if not self.folder:
            raise ValueError(f"{self} has been discarded")
        return Path(settings.MODELS_DIR, self.folder)

    @property
    def pretrained(self) -> str:
        """Name the pretrained model that it is made from, with its revision and licence."""
        facts = self.trained_on
        if "pretrained" not in facts:
            return ""
        licence = facts["licence"] or "not stated"
        return f"{facts['pretrained']} (licence {licence}, revision {facts['revision']})"

    @property
    def origin(self) -> "ModelVersion":
        """Return the baseline that this version was adapted from, or itself if it is one."""
        return self.baseline or self

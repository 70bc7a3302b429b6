"""What translates, the models it has had, and what it wrote."""

from pathlib import Path

from django.conf import settings
from django.db import models

from translation.models.projects import Project, Sentence


class System(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="system_name")]

    def __str__(self) -> str:
        return f"{self.project}: {self.name}"

    def lock(self) -> None:
        """Until the transaction ends, make others wait who change its jobs or versions."""
        System.objects.select_for_update(no_key=True).get(pk=self.pk)


class ModelVersion(models.Model):
    """An immutable model folder, what it was made from, and how it did on held-out sentences."""

    class Verdict(models.TextChoices):
        BASELINE = "baseline"
        NO_WORSE = "no_worse"
        WORSE = "worse"
        UNCHECKED = "unchecked"

    system = models.ForeignKey(System, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=100)
    format = models.PositiveSmallIntegerField("folder format")
    trained_on = models.JSONField()
    baseline = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    corrections = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    verdict = models.CharField(max_length=10, choices=Verdict)
    reason = models.TextField(blank=True)
    held_out = models.PositiveIntegerField("held-out sentences", default=0)
    bleu = models.FloatField("BLEU", null=True)
    chrf = models.FloatField("chrF", null=True)
    signature = models.TextField(blank=True)

    # The version promoted last is the one that should serve. It is marked as serving only once
    # the decoder has answered with it, which real Moses, with its one fixed model, never does.
    promoted_at = models.DateTimeField(null=True)
    serving = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["system", "number"], name="version_number"),
            models.UniqueConstraint(
                fields=["system"], condition=models.Q(serving=True), name="one_serving_version"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def path(self) -> Path:
        return Path(settings.MODELS_DIR, self.folder)


class Translation(models.Model):
    """One system's output for a sentence. It never changes once someone has seen it."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="translations")
    system = models.ForeignKey(System, models.CASCADE, related_name="translations")
    version = models.ForeignKey(
        ModelVersion,
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="Empty when the decoder serves a model of its own.",
    )
    text = models.TextField()
    unknown = models.JSONField(default=list, help_text="Spans of untranslated words.")
    seen = models.BooleanField(default=False)

    # These put everything that choosing the next translation needs into one index. The first two
    # repeat the sentence's project and whether it is active.
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    in_pool = models.BooleanField(default=True)
    claims = models.PositiveSmallIntegerField(default=0, help_text="Reviews done or under way.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sentence", "system"], name="one_translation_a_system")
        ]
        indexes = [
            models.Index(
                fields=["project", "claims", "id"], condition=models.Q(in_pool=True), name="pool"
            )
        ]

    def __str__(self) -> str:
        return self.text

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it is an untranslated word."""
        pieces, done = [], 0
        for start, end in self.unknown:
            pieces += [(self.text[done:start], False), (self.text[start:end], True)]
            done = end
        return [*pieces, (self.text[done:], False)]

"""What systems wrote: translations for volunteers, and the raw output behind them."""

from enum import IntEnum
from typing import Any

from django.db import models
from django.db.models.functions import Coalesce

from translation.engine.output import Output
from translation.models.projects import Project, Sentence
from translation.models.systems import ModelVersion, System


class Turn(IntEnum):
    """The order in which volunteers get translations."""

    AHEAD = 0  # second rounds, and the share that measures agreement
    UNCORRECTED = 1  # nobody has its sentence
    FURTHER = 2  # plus the number of reviews that it has


class Translation(models.Model):
    """One system's output for a sentence. It never changes once someone has seen it."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="translations")
    system = models.ForeignKey(System, models.CASCADE, related_name="translations")
    version = models.ForeignKey(
        ModelVersion,
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="Empty for output just as it was imported, or as real Moses wrote it.",
    )
    text = models.TextField()
    draft = models.TextField(
        blank=True, help_text="A service's or a file's own output, if a version has changed it."
    )
    unknown = models.JSONField(default=list, help_text="Spans of untranslated words.")
    seen = models.BooleanField(default=False)
    second_round = models.ForeignKey(
        "SecondRound", models.CASCADE, null=True, related_name="translations"
    )

    # These put everything that choosing the next translation needs into one index. The first two
    # repeat the sentence's project, and whether it is active.
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    in_pool = models.BooleanField(default=True)
    claims = models.PositiveSmallIntegerField(default=0, help_text="Reviews done or under way.")
    covered = models.BooleanField(
        default=False, help_text="Some translation of its sentence has a claim."
    )
    quota = models.PositiveSmallIntegerField(
        default=0, help_text="Reviews that it gets ahead of the queue."
    )
    turn = models.GeneratedField(
        expression=models.Case(
            models.When(claims__lt=models.F("quota"), then=Turn.AHEAD.value),
            models.When(claims=0, covered=False, then=Turn.UNCORRECTED.value),
            default=models.F("claims") + Turn.FURTHER.value,
            output_field=models.IntegerField(),
        ),
        output_field=models.IntegerField(),
        db_persist=True,
    )
    rank = models.IntegerField(null=True)  # its sentence's
    place = models.GeneratedField(
        expression=Coalesce("rank", "sentence", output_field=models.BigIntegerField()),
        output_field=models.BigIntegerField(),
        db_persist=True,
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "system"],
                condition=models.Q(second_round=None),
                name="one_translation_a_system",
            )
        ]
        indexes = [
            models.Index(
                fields=["project", "turn", "place"],
                condition=models.Q(in_pool=True),
                name="pool",
            )
        ]

    def __str__(self) -> str:
        return self.text

    @staticmethod
    def fields_of(output: Output, raw: str) -> dict[str, Any]:
        draft = "" if raw == output.text else raw
        return {"text": output.text, "unknown": output.unknown, "draft": draft}

    def pieces(self) -> list[tuple[str, bool]]:
        """Split the text into pieces, each with whether it is an untranslated word."""
        pieces, done = [], 0
        for start, end in self.unknown:
            pieces += [(self.text[done:start], False), (self.text[start:end], True)]
            done = end
        return [*pieces, (self.text[done:], False)]


class Draft(models.Model):
    """A system's raw output for a text, kept so that the system need not be asked again."""

    system = models.ForeignKey(System, models.CASCADE, related_name="drafts", db_index=False)
    digest = models.CharField(max_length=32, help_text="Of the source, as a sentence has it.")
    text = models.TextField(blank=True)
    refusal = models.TextField(blank=True, help_text="Why there is no text.")
    ordered = models.TextField(blank=True, help_text="The source, while a periodic run waits.")
    shown = models.TextField(blank=True, help_text="Marks of the corrections in the prompt.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "digest"], name="one_draft")]

    def __str__(self) -> str:
        return self.text

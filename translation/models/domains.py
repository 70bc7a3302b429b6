"""Stores how to recognise a project's text, and how well each system translates it."""

from django.db import models

from translation.models.systems import System


class Domain(models.Model):
    system = models.OneToOneField(System, models.CASCADE, primary_key=True, related_name="domain")
    stamp = models.CharField(max_length=200, help_text="The state that the job was last asked for.")
    rests_until = models.DateTimeField(null=True)

    profile = models.BinaryField(null=True)
    profile_digest = models.CharField(max_length=64, blank=True)

    # The report. A figure that could not be measured is empty.
    model_version = models.PositiveIntegerField(null=True)
    baseline_bleu = models.FloatField(null=True)
    bleu = models.FloatField(null=True)
    signature = models.TextField(blank=True)
    in_domain = models.PositiveIntegerField(null=True, help_text="Sentence pairs learned from.")
    out_of_domain = models.PositiveIntegerField(null=True, help_text="The baseline's pairs.")
    test_sentences = models.PositiveIntegerField(null=True)
    test_words = models.PositiveIntegerField(null=True)
    baseline_untranslated = models.PositiveIntegerField(null=True)
    untranslated = models.PositiveIntegerField(null=True)
    commonest_untranslated = models.JSONField(default=list)
    note = models.TextField(blank=True)
    measured_at = models.DateTimeField(null=True)
    measured_from = models.CharField(max_length=64, blank=True)  # a digest of version and test set

    def __str__(self) -> str:
        return f"Domain of {self.system}"

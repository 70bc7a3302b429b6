"""What is kept of the translate page's use: suggestions, and how much each person has asked for."""

from django.db import models

from feedback.models.people import Volunteer
from feedback.models.reviews import NOVELTY, NOVELTY_LENGTH, Review
from translation.models import Project


class Suggestion(models.Model):
    """A correction of a sentence that its author brought. It has no ratings and earns no point."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="suggestions")
    volunteer = models.ForeignKey(Volunteer, models.PROTECT, related_name="suggestions")
    source = models.TextField()
    output = models.TextField(blank=True, help_text="The translation that its author was shown.")
    correction = models.TextField()
    source_digest = models.CharField(max_length=32, editable=False)  # as a sentence's
    correction_digest = models.CharField(max_length=32, editable=False)
    replaced = models.BooleanField(
        default=False, help_text="Its author has since suggested something else."
    )
    decision = models.CharField(max_length=10, choices=Review.Decision, blank=True)
    novelty = models.CharField(max_length=NOVELTY_LENGTH, blank=True, help_text=NOVELTY)
    finished_at = models.DateTimeField("sent")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "source_digest", "volunteer", "correction_digest"],
                name="suggested_once",
            )
        ]
        indexes = [models.Index(fields=["project", "finished_at"], name="suggestions_by_time")]

    def __str__(self) -> str:
        return f"Suggestion {self.pk}"

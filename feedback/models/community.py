"""What keeps volunteers coming back: points, votes, their effect, and a way to be heard."""

from django.db import models

from feedback.models.people import Volunteer
from feedback.models.reviews import Review
from translation.models import ModelVersion, Project, Sentence, System


class Score(models.Model):
    """A running count of a volunteer's corrections, so that no page has to count reviews."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scores")
    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="scores")
    points = models.PositiveIntegerField(default=0)
    week = models.DateField(null=True, help_text="The Monday that `week_points` count from.")
    week_points = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "volunteer"], name="one_score_a_project")
        ]

    def __str__(self) -> str:
        return f"{self.volunteer}: {self.points}"


class Vote(models.Model):
    """One volunteer's opinion of another's correction."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="votes", db_index=False)
    voter = models.ForeignKey(Volunteer, models.CASCADE, related_name="votes")
    value = models.SmallIntegerField(choices=[(1, "good"), (-1, "needs work")])

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["review", "voter"], name="one_vote_a_correction"),
            models.CheckConstraint(condition=models.Q(value__in=[1, -1]), name="for_or_against"),
        ]

    def __str__(self) -> str:
        return f"Vote {self.pk}"


class Effect(models.Model):
    """The latest search for what a volunteer's corrections have changed in a system's output."""

    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="effects")
    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    wanted = models.BooleanField(default=False)
    version = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    traced_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["volunteer", "system"], name="one_effect_a_system")
        ]

    def __str__(self) -> str:
        return f"Effect {self.pk}"


class Change(models.Model):
    """A sentence's translation without a volunteer's corrections, and with them."""

    effect = models.ForeignKey(Effect, models.CASCADE, related_name="changes")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    source = models.TextField()  # as it was translated, since a curator can reword the sentence
    before = models.TextField()
    after = models.TextField()
    cause = models.ForeignKey(Review, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Change {self.pk}"


class Comment(models.Model):
    """A volunteer's message to the curators."""

    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="comments")
    text = models.TextField()
    read = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Comment {self.pk}"

"""Who may curate or study a project, their keys to the API, and scores of the reviews."""

from django.db import models

from feedback.models.people import Volunteer
from feedback.models.reviews import Review
from translation.models import Project


class Membership(models.Model):
    class Role(models.TextChoices):
        CURATOR = "curator"
        RESEARCHER = "researcher"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="memberships")
    role = models.CharField(
        max_length=10,
        choices=Role,
        help_text="A researcher reads results and exports. A curator also runs the project.",
    )

    class Meta:
        verbose_name = "role"
        constraints = [
            models.UniqueConstraint(fields=["project", "volunteer"], name="one_role_a_project")
        ]

    def __str__(self) -> str:
        return f"{self.volunteer}, {self.role} of {self.project}"


class Contributor(Volunteer):
    """A volunteer as a project's curator sees them: their work, and nothing of the account."""

    class Meta:
        proxy = True


class Token(models.Model):
    """A volunteer's key to the API. Only a digest is kept, so a stolen database opens nothing."""

    volunteer = models.OneToOneField(Volunteer, models.CASCADE, related_name="token")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Token of {self.volunteer}"


class Measurement(models.Model):
    """The rated translation's scores against the correction, and against imported references."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True)
    bleu = models.FloatField()
    chrf = models.FloatField()
    ter = models.FloatField()
    references = models.PositiveIntegerField(help_text="How many the sentence had.")
    reference_bleu = models.FloatField(null=True)
    reference_chrf = models.FloatField(null=True)
    reference_ter = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Measurement {self.pk}"

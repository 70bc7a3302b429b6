"""Volunteers, and the invitations that let them in."""

import secrets
from datetime import datetime, timedelta
from typing import ClassVar

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from feedback.models.names import FoldedNameField, VolunteerManager
from translation.models import Project


def new_token() -> str:
    return secrets.token_urlsafe(16)


def in_a_month() -> datetime:
    return timezone.now() + timedelta(days=30)


class Invitation(models.Model):
    """A link with which any number of people can sign up, until it expires or is deleted."""

    name = models.CharField(max_length=100, help_text="Who it is for. Guests do not see this.")
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    expires_at = models.DateTimeField(default=in_a_month)

    def __str__(self) -> str:
        return self.name


class Volunteer(AbstractUser):
    """Anyone with an account. Curators and researchers are volunteers with a role in a project."""

    class Skill(models.TextChoices):
        NATIVE = "native", _("Native")
        FLUENT = "fluent", _("Fluent")
        GOOD = "good", _("Good")
        BASIC = "basic", _("Basic")
        NONE = "none", _("I do not know it")

    folded_name = FoldedNameField(default="", editable=False)
    # Release 0.1.0 let in names that differ only in case. Those after the first are numbered.
    namesake = models.PositiveSmallIntegerField(default=0, editable=False)
    trusted = models.BooleanField(
        default=False, help_text="In every project, their corrections take effect at once."
    )
    excluded = models.BooleanField(
        default=False, help_text="In every project, none of their work counts."
    )
    stranger = models.BooleanField(
        default=False, help_text="They came to a public site uninvited, and have to earn standing."
    )
    skills = models.JSONField("language skills", default=dict)
    licence = models.TextField(blank=True, help_text="What they agreed to give their work under.")
    consented_at = models.DateTimeField(null=True)
    invitation = models.ForeignKey(Invitation, models.SET_NULL, null=True, related_name="guests")
    listed = models.BooleanField(_("Show my name in the high scores"), default=True)
    shows_corrections = models.BooleanField(
        _("Let others read my corrections under my name"), default=False
    )
    number_keys = models.BooleanField(_("Rate with the keys 1 to 5"), default=True)

    objects: ClassVar[VolunteerManager] = VolunteerManager()

    class Meta:
        verbose_name = _("volunteer")
        verbose_name_plural = _("volunteers")
        constraints = [
            models.UniqueConstraint(fields=["folded_name", "namesake"], name="one_account_a_name")
        ]

    def clean(self) -> None:
        super().clean()
        alike = Volunteer.objects.alike(self.username or "")  # a form may have refused the name
        if alike.exists() and not alike.filter(pk=self.pk).exists():
            raise ValidationError({"username": self.unique_error_message(Volunteer, ["username"])})

    def studied(self) -> models.QuerySet[Project]:
        """The projects whose results they may read."""
        return self._projects()

    def curated(self) -> models.QuerySet[Project]:
        return self._projects(role="curator")

    def _projects(self, **role: str) -> models.QuerySet[Project]:
        if self.is_superuser:
            return Project.objects.all()
        return Project.objects.filter(pk__in=self.memberships.filter(**role).values("project"))


class Participant(models.Model):
    """What holds of a volunteer in one project. Most have no row. See standing.py."""

    class Trial(models.TextChoices):
        OPEN = "open"
        PASSED = "passed"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="participations")
    trusted = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    had_role = models.BooleanField(default=False, help_text="So they may have read its sources.")
    trial = models.CharField(max_length=6, choices=Trial, default=Trial.OPEN)
    muted = models.BooleanField(default=False, help_text="They have planted words.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "volunteer"], name="participant_once")
        ]

    def __str__(self) -> str:
        return f"{self.volunteer} in {self.project}"

"""Giving and taking roles, and the tokens with which people use them through the API."""

import hashlib
import secrets

from django.db import transaction
from django.db.models import QuerySet

from feedback import consequences
from feedback.models import Membership, Token, Volunteer
from translation.models import Project


def grant(project: Project, volunteer: Volunteer, role: str) -> Membership:
    """Give a role, which also gives standing in the project for good."""
    with consequences.changing([project.pk]) as touched:
        membership, _ = project.memberships.update_or_create(
            volunteer=volunteer, defaults={"role": role}
        )
        volunteer.participations.update_or_create(project=project, defaults={"had_role": True})
        _follow(volunteer)
        touched.people.add(volunteer.pk)
    return membership


@transaction.atomic
def revoke(memberships: QuerySet[Membership]) -> None:
    for membership in memberships.select_related("volunteer"):
        membership.delete()
        _follow(membership.volunteer)


def _follow(volunteer: Volunteer) -> None:
    """Staff status is the door to the admin. It opens no page there by itself."""
    volunteer.is_staff = bool(volunteer.curated().exists() or volunteer.get_all_permissions())
    volunteer.save(update_fields=["is_staff"])


def issue_token(volunteer: Volunteer) -> str:
    """It takes the place of any that they had."""
    token = secrets.token_urlsafe(32)
    Token.objects.update_or_create(volunteer=volunteer, defaults={"digest": _digest(token)})
    return token


def holder_of(token: str) -> Volunteer | None:
    return Volunteer.objects.filter(token__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

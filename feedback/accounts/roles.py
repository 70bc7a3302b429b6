"""Giving and taking roles, and the tokens with which people use them through the API."""

import hashlib
import secrets

from django.db import transaction
from django.db.models import QuerySet

from feedback.models import Membership, Token, Volunteer
from feedback.moderation import consequences
from translation.errors import InputError
from translation.models import Project
from translation.projects import changes


def grant(project: Project, volunteer: Volunteer, role: str) -> Membership:
    """Give or change a role. Either also gives standing in the project for good."""
    with consequences.changing([project.pk]) as touched:
        if not _lock([volunteer.pk]).filter(is_active=True):
            raise InputError(f"The account of {volunteer} is closed.")
        membership, _ = project.memberships.update_or_create(
            volunteer=volunteer, defaults={"role": role}
        )
        volunteer.participations.update_or_create(project=project, defaults={"had_role": True})
        _follow(volunteer)
        touched.people.add(volunteer.pk)
    return membership


@transaction.atomic
def revoke(memberships: QuerySet[Membership]) -> None:
    changes.lock_alone(set(memberships.values_list("project", flat=True)))
    people = list(_lock(list(memberships.values_list("volunteer", flat=True))))
    memberships.delete()
    for volunteer in people:
        _follow(volunteer)


def _lock(people: list[int]) -> QuerySet[Volunteer]:
    """Lock these accounts, whose roles in other projects may be changing too."""
    return Volunteer.objects.filter(pk__in=people).select_for_update(no_key=True).order_by("pk")


def _follow(volunteer: Volunteer) -> None:
    """Open or close the door to the admin. Staff status opens no page there by itself."""
    volunteer.refresh_from_db(fields=["is_superuser", "is_active"])
    volunteer.is_staff = bool(volunteer.curated().exists() or volunteer.get_all_permissions())
    volunteer.save(update_fields=["is_staff"])


def issue_token(volunteer: Volunteer) -> str:
    """Make an API token for the volunteer, in place of any that they had."""
    token = secrets.token_urlsafe(32)
    Token.objects.update_or_create(volunteer=volunteer, defaults={"digest": _digest(token)})
    return token


def holder_of(token: str) -> Volunteer | None:
    return Volunteer.objects.filter(token__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

"""The steps that leave a deleted account's name nowhere in the database."""

import secrets
from collections.abc import Collection

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Q, Value
from django.db.models.functions import Concat, Substr

from feedback.accounts import administrators
from feedback.assignment import pool
from feedback.models import Token, Volunteer

_KEPT = ("pk", "trusted", "excluded", "stranger", "licence", "consented_at")


def follow_rename(old: str, new: str) -> None:
    """Rename someone in the log of roles, which has only the name to find them by."""
    renamed = Concat(Value(new), Substr("object_repr", len(old) + 1))
    LogEntry.objects.filter(_about_roles(old)).update(object_repr=Substr(renamed, 1, 200))


def _about_roles(name: str) -> Q:
    return Q(content_type__model="membership", object_repr__startswith=f"{name},")


def erase_log(volunteer: Volunteer) -> None:
    """Erase the admin's entries about them, and those by them, which would give them away."""
    about = Q(content_type__model__in=["volunteer", "contributor"], object_id=str(volunteer.pk))
    LogEntry.objects.filter(about | _about_roles(volunteer.username) | Q(user=volunteer)).delete()


def blank(volunteer: Volunteer) -> None:
    """Turn an account into one that holds its work and says nothing about anyone."""
    for review in volunteer.reviews.select_for_update().filter(finished_at=None):
        pool.release(review)
        review.delete()
    for personal in (volunteer.comments, volunteer.exposures, volunteer.effects):
        personal.all().delete()
    volunteer.flags.update(comment="")
    Token.objects.filter(volunteer=volunteer).delete()
    EmailAddress.objects.filter(user=volunteer).delete()
    volunteer.memberships.all().delete()
    volunteer.groups.clear()
    volunteer.user_permissions.clear()
    if volunteer.is_superuser:
        administrators.step_down(volunteer.pk)  # which keeps the standing that their work had
    nobody = Volunteer(
        username=f"deleted-{secrets.token_hex(6)}",
        is_active=False,
        listed=False,
        **{name: getattr(volunteer, name) for name in _KEPT},
    )
    nobody.set_unusable_password()
    nobody.save()


def end_sessions(people: Collection[int]) -> None:
    """Delete their sessions, expired ones too, since each holds the name that they logged in by."""
    keys = set(map(str, people))
    own = [
        session.pk
        for session in Session.objects.iterator()
        if session.get_decoded().get(SESSION_KEY) in keys
    ]
    Session.objects.filter(pk__in=own).delete()

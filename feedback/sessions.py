"""Django's database sessions and log-in, with each request's two queries prepared."""

from datetime import datetime
from typing import Any

from django.contrib.auth.backends import AllowAllUsersModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from feedback import prepared
from feedback.models import Volunteer


@prepared.rows
def _session_data(key: str | None, now: datetime) -> QuerySet[Session, str]:
    live = Session.objects.filter(session_key=key, expire_date__gt=now)
    return live.values_list("session_data", flat=True)


@prepared.rows
def _active_volunteer(pk: int) -> QuerySet[Volunteer]:
    return Volunteer.objects.filter(pk=pk, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        found = _session_data(self.session_key, timezone.now())
        return self.decode(found[0]) if found else super().load()  # which drops a dead key


class AuthenticationBackend(AllowAllUsersModelBackend):
    """Knows an inactive account's password, so that allauth can say why it stays out."""

    def get_user(self, user_id: int) -> Volunteer | None:
        return next(iter(_active_volunteer(user_id)), None)

"""Who may sign up and log in, and what they agree to."""

from functools import partial
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from feedback.accounts import login_throttle
from feedback.models import Invitation, Volunteer
from feedback.models.names import fold
from feedback.throttling import rate_limits

_SESSION_KEY = "invitation"


def accept_invitation(request: HttpRequest, token: str) -> bool:
    if _valid(token) is None:
        return False
    request.session[_SESSION_KEY] = token
    return True


def invitation(request: HttpRequest) -> Invitation | None:
    """Return the invitation that this visitor came by, as long as it is valid."""
    token = request.session.get(_SESSION_KEY)
    return _valid(token) if token else None


def may_sign_up(request: HttpRequest) -> bool:
    return not settings.INVITATION_ONLY or invitation(request) is not None


def record_consent(volunteer: Volunteer) -> None:
    if volunteer.licence != settings.LICENCE:
        volunteer.licence, volunteer.consented_at = settings.LICENCE, timezone.now()
        own = Volunteer.objects.filter(pk=volunteer.pk)
        own.update(licence=volunteer.licence, consented_at=volunteer.consented_at)


def _valid(token: str) -> Invitation | None:
    return Invitation.objects.filter(token=token, expires_at__gt=timezone.now()).first()


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return may_sign_up(request)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        super().clean_username(username, shallow=True)
        if fold(username) in settings.ACCOUNT_USERNAME_BLACKLIST:
            raise self.validation_error("username_blacklisted")
        if Volunteer.objects.alike(username).exists():
            raise self.validation_error("username_taken")
        return username

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Volunteer | None:
        check = partial(super().authenticate, request, **credentials)
        try:
            return login_throttle.attempt(request, credentials.get("username", ""), check)
        except rate_limits.ExceededError:
            raise self.validation_error("too_many_login_attempts") from None

    def post_login(self, request: HttpRequest, user: Volunteer, **options: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, user, **options)
        login_throttle.remember_browser(response, user)
        return response

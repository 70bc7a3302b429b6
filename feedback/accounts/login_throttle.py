"""Limits on log-ins that stop guessing, and that a stranger cannot turn against an account's owner.

Each address gets a few guesses at an account, and all addresses together some more. A browser that
has been let into the account holds a signed cookie, and is counted apart from them.
"""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from feedback.models import Volunteer
from feedback.models.names import fold
from feedback.throttling import rate_limits

GUESSES = rate_limits.Limit("guesses", 5, timedelta(minutes=15))
STRANGERS_GUESSES = rate_limits.Limit("strangers' guesses", 100, timedelta(hours=1))
COOKIE, COOKIE_AGE = "known", timedelta(days=365)

logger = logging.getLogger("feedback.guessing")  # operators' filters go by this name


def attempt(
    request: HttpRequest, name: str, authenticate: Callable[[], Volunteer | None]
) -> Volunteer | None:
    """Count a guess at a password, and refund it if right, so that parallel ones all count."""
    address, account = rate_limits.address(request), fold(name)
    if knows_browser(request, name):
        origin, shared = f"a browser of {account}", []
    else:
        origin, shared = address, [(STRANGERS_GUESSES, account)]
    charges = [(GUESSES, f"{origin} at {account}"), *shared]
    try:
        rate_limits.LOG_IN.spend(origin)
        for limit, who in charges:
            limit.spend(who)
    except rate_limits.ExceededError:
        _log("Too many log-ins", request, name)
        raise
    if volunteer := authenticate():
        for limit, who in charges:
            limit.refund(who)
    else:
        _log("Failed log-in", request, name)
    return volunteer


def knows_browser(request: HttpRequest, name: str) -> bool:
    return bool(request.get_signed_cookie(COOKIE, None, salt=fold(name), max_age=COOKIE_AGE))


def remember_browser(response: HttpResponseBase, volunteer: Volunteer) -> None:
    response.set_signed_cookie(
        COOKIE,
        "yes",
        salt=fold(volunteer.username),
        max_age=COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _log(event: str, request: HttpRequest, name: str) -> None:
    # A name that nobody has is often a password in the wrong field.
    known = Volunteer.objects.named(name).first()
    whose = f"as {known.username}" if known else "with an unknown name"
    logger.warning("%s %s from %s", event, whose, request.META.get("REMOTE_ADDR"))

"""Limits the text that an account may translate. It is not by address, which a class shares."""

import math
from datetime import timedelta

from django.conf import settings
from django.utils.translation import ngettext

from feedback.models import Volunteer
from feedback.throttling.rate_limits import ExceededError, Limit

REQUEST, SUGGESTION = 200, 2_000  # characters that each costs besides its text


class SpentError(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds, minutes = seconds, math.ceil(seconds / 60)
        message = ngettext(
            "You have sent a lot of text. Try again in %(minutes)d minute.",
            "You have sent a lot of text. Try again in %(minutes)d minutes.",
            minutes,
        )
        super().__init__(message % {"minutes": minutes})


def spend(volunteer: Volunteer, characters: int) -> None:
    try:
        _limit().spend(str(volunteer.pk), characters)
    except ExceededError as error:
        raise SpentError(error.seconds) from error


def refund(volunteer: Volunteer, characters: int) -> None:
    if characters:
        _limit().refund(str(volunteer.pk), characters)


def _limit() -> Limit:
    return Limit("translate", int(settings.TRANSLATE_RATE), timedelta(hours=1))

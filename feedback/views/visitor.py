"""Who is asking, and how."""

from typing import cast

from django.http import HttpRequest

from feedback.models import Volunteer


def volunteer(request: HttpRequest) -> Volunteer:
    """For views that require a login."""
    return cast(Volunteer, request.user)


def wants_fragment(request: HttpRequest) -> bool:
    """Whether our script is asking, which keeps the page and replaces only a part of it."""
    return "HTTP_FRAGMENT" in request.META

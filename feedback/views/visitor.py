"""Who is asking, and how."""

from typing import cast

from django.http import HttpRequest

from feedback.models import Volunteer


def volunteer(request: HttpRequest) -> Volunteer:
    """Return who is logged in, in a view that requires a login."""
    return cast(Volunteer, request.user)


def wants_fragment(request: HttpRequest) -> bool:
    """Whether our script is asking, which keeps the page and replaces only a part of it."""
    return "HTTP_FRAGMENT" in request.META

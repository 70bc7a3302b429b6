"""Tells a browser whose drafts it may keep. Its half is static/mtreview/memory.js."""

import re
from hashlib import sha256

from django import template
from django.utils.html import format_html

from feedback.models import Volunteer

register = template.Library()
_COOKIE = "draft_owner"
_MARK = re.compile(r"([0-9]{1,18})-[0-9a-f]{16}")


@register.simple_tag(takes_context=True)
def draft_owner(context: template.Context) -> str:
    """Returns an attribute that names who is logged in, or the drafts' owner if they are deleted.

    A browser cannot tell a deleted account from an expired login, so it asks with a cookie.
    """
    user, request = context.get("user"), context.get("request")
    if user is None or request is None:
        return ""
    if user.is_authenticated:
        return format_html(' data-owner="{}"', _mark(user))
    asked = _MARK.fullmatch(request.COOKIES.get(_COOKIE, ""))
    if not asked:
        return ""
    owner = Volunteer.objects.filter(pk=asked[1], is_active=True).first()
    if owner and _mark(owner) == asked[0]:
        return ""
    return format_html(' data-deleted-owner="{}"', asked[0])


def _mark(volunteer: Volunteer) -> str:
    """Names an account in a way that cannot be guessed, and that no later account can inherit."""
    joined = sha256(str(volunteer.date_joined.timestamp()).encode()).hexdigest()
    return f"{volunteer.pk}-{joined[:16]}"

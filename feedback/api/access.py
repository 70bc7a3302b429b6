"""Who is asking, how often they may, and how answers are paged and refused."""

from typing import Any

from rest_framework import authentication, exceptions, pagination, views
from rest_framework.response import Response

from feedback import roles
from feedback.models import Volunteer
from translation.engine.errors import InputError


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Volunteer, None]:
        if holder := roles.holder_of(key):
            return holder, None
        raise exceptions.AuthenticationFailed("Invalid token.")


class Pagination(pagination.CursorPagination):
    """By id, so that the last page of a million costs what the first does."""

    ordering = "id"
    page_size, max_page_size, page_size_query_param = 100, 1000, "page_size"

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        position = str(cursor.position or 0) if cursor else "0"
        if not (position.isdecimal() and len(position) < 19):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


def refuse(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    return views.exception_handler(error, context)

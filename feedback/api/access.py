"""Who is asking, how often they may, and how answers are paged and refused."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from rest_framework import authentication, exceptions, pagination, status, throttling, views
from rest_framework.request import Request
from rest_framework.response import Response

from feedback.accounts import roles
from feedback.models import Volunteer
from feedback.throttling import rate_limits
from feedback.throttling.translation_quota import SpentError
from feedback.translator.translating import UnavailableError
from translation.errors import InputError

Key = Sequence[int | datetime]  # a row's id, after any time that it is ordered by
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Volunteer, None]:
        if holder := roles.holder_of(key):
            return holder, None
        raise exceptions.AuthenticationFailed("Invalid token.")


class _InDatabase(throttling.SimpleRateThrottle):
    """Counts requests in the database. In DRF's cache, parallel counts overwrite each other."""

    def get_ident(self, request: Any) -> str:
        return rate_limits.address(request)

    def allow_request(self, request: Any, view: Any) -> bool:
        number, seconds = self.parse_rate(self.rate)
        limit = rate_limits.Limit("API", number or 1, timedelta(seconds=seconds or 0))
        try:
            limit.spend(str(self.get_cache_key(request, view)))
        except rate_limits.ExceededError as error:
            raise exceptions.Throttled(error.seconds) from None
        return True


class UserThrottle(throttling.UserRateThrottle, _InDatabase):
    pass


class ScopedThrottle(throttling.ScopedRateThrottle, _InDatabase):
    pass


class Pagination(pagination.CursorPagination):
    """Goes by the view's `ordering`, so that the last page of a million costs what the first does.

    A cursor holds a row's whole key. DRF's own counts rows with the same time, and so skips one
    when another has left the list.
    """

    page_size, max_page_size, page_size_query_param = 100, 1000, "page_size"

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        self.base_url, self.cursor = request.build_absolute_uri(), self.decode_cursor(request)
        size, fields = self.get_page_size(request) or self.page_size, view.ordering
        backward = bool(self.cursor and self.cursor.reverse)
        rows = queryset.order_by(*(f"-{name}" if backward else name for name in fields))
        if self.cursor:
            rows = self._beyond(rows, fields, "lt" if backward else "gt")
        keys = list(view.settled(rows).values_list(*fields)[: size + 1])
        self.keys: list[Key] = sorted(keys[:size])
        more = len(keys) > size
        self.has_previous, self.has_next = (more, True) if backward else (bool(self.cursor), more)
        return queryset.filter(pk__in=[key[-1] for key in self.keys]).order_by(*fields)

    def _beyond(self, rows: QuerySet[Any], fields: Sequence[str], side: str) -> QuerySet[Any]:
        parts = str(self.cursor and self.cursor.position).split(",")
        if len(parts) != len(fields) or not all(p.isdecimal() and len(p) < 18 for p in parts):
            raise exceptions.NotFound(self.invalid_cursor_message)
        *time, pk = map(int, parts)
        by_id = Q(**{f"id__{side}": pk})
        if not time:
            return rows.filter(by_id)
        name, at = fields[0], _EPOCH + time[0] * _TICK
        return rows.filter(Q(**{f"{name}__{side}": at}) | by_id, **{f"{name}__{side}e": at})

    def _link(self, key: Key, *, backward: bool) -> str:
        numbers = (part if isinstance(part, int) else (part - _EPOCH) // _TICK for part in key)
        position: Any = ",".join(map(str, numbers))
        return self.encode_cursor(pagination.Cursor(0, backward, position))

    def get_paginated_response(self, data: Any) -> Response:
        onward = self._link(self.keys[-1], backward=False) if self.keys else self.base_url
        earlier = self.keys and self.has_previous
        return Response(
            {
                "next": onward if self.keys and self.has_next else None,
                "previous": self._link(self.keys[0], backward=True) if earlier else None,
                "resume": onward,
                "results": data,
            }
        )

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = super().get_paginated_response_schema(schema)
        described["properties"]["resume"] = {
            "type": "string",
            "format": "uri",
            "description": "Gives the rows after this page, also those that have yet to come.",
        }
        return described


def refuse(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, SpentError):
        headers = {"Retry-After": str(error.seconds)}
        return Response({"detail": str(error)}, status.HTTP_429_TOO_MANY_REQUESTS, headers=headers)
    elif isinstance(error, UnavailableError):
        return Response({"detail": str(error)}, status.HTTP_503_SERVICE_UNAVAILABLE)
    return views.exception_handler(error, context)


def require_valid(form: forms.Form) -> None:
    if not form.is_valid():
        raise exceptions.ValidationError({name: [str(e[0])] for name, e in form.errors.items()})

"""Rate limits, as token buckets in the database.

There every process on every machine sees the same count, nothing evicts it, and Redis is not
needed. A limit allows its whole number at once, which grows back evenly over its period.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import wraps
from http import HTTPStatus
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from feedback.models import Bucket

View = Callable[..., HttpResponseBase]


class ExceededError(Exception):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())


@dataclass(frozen=True)
class Limit:
    name: str
    number: int
    period: timedelta

    def spend(self, who: str, cost: int = 1, patience: timedelta = timedelta()) -> timedelta:
        """Charge `who`, and return how long they must wait. Raise if that is over `patience`.

        A cost above the limit's whole number empties the bucket.
        """
        now = timezone.now()
        with transaction.atomic():
            bucket, new = Bucket.objects.select_for_update().get_or_create(
                key=self._key(who), defaults={"full_at": now}
            )
            now = timezone.now()  # there may have been a wait for the lock
            bucket.full_at = max(bucket.full_at, now) + self._time_to_grow(cost)
            wait = self._wait(bucket.full_at - now, patience)
            bucket.save(update_fields=["full_at"])
        if new:
            # A full one is the same as none. One that is locked is about to be spent from.
            with transaction.atomic():
                full = Bucket.objects.select_for_update(skip_locked=True).filter(full_at__lt=now)
                Bucket.objects.filter(pk__in=full.values("pk")).delete()
        return wait

    def check(self, who: str, cost: int, patience: timedelta) -> None:
        """Raise what `spend` would, without writing anything."""
        if bucket := Bucket.objects.filter(key=self._key(who)).first():
            self._wait(bucket.full_at + self._time_to_grow(cost) - timezone.now(), patience)

    def refund(self, who: str, cost: int = 1) -> None:
        bucket = Bucket.objects.filter(key=self._key(who))
        bucket.update(full_at=F("full_at") - self._time_to_grow(cost))

    def _wait(self, until_full: timedelta, patience: timedelta) -> timedelta:
        if (wait := until_full - self.period) > patience:
            raise ExceededError(wait)
        return max(wait, timedelta())

    def _time_to_grow(self, cost: int) -> timedelta:
        return self.period * min(cost, self.number) // self.number

    def _key(self, who: str) -> str:
        return salted_hmac(f"limit {self.name}", who, algorithm="sha256").hexdigest()


# A classroom shares an address, so the limits for an address leave room for 100 people's mistakes.
SIGN_UP = Limit("sign-up", 500, timedelta(hours=1))
LOG_IN = Limit("log-in", 500, timedelta(hours=1))
RESET = Limit("reset", 200, timedelta(hours=1))
# The tight ones are for an account. Those on wrong passwords are in accounts/login_throttle.py.
RESET_MAIL = Limit("reset mail", 3, timedelta(hours=1))
CONFIRM_PASSWORD = Limit("confirm password", 5, timedelta(minutes=5))
COMMENT = Limit("comment", 20, timedelta(hours=1))


def address(request: HttpRequest) -> str:
    """Return the address that limits count by. For IPv6 it is the /64, which a client owns."""
    found = ip_address(request.META.get("REMOTE_ADDR") or "::")
    if isinstance(found, IPv6Address):
        return str(found.ipv4_mapped or ip_network((found.packed, 64), strict=False))
    return str(found)


def account(request: HttpRequest) -> str:
    return str(request.user.pk)


def limited(limit: Limit, who: Callable[[HttpRequest], str]) -> Callable[[View], View]:
    """Decorate a view so that each submission counts against the limit. A GET is free."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if request.method not in {"GET", "HEAD"}:
                try:
                    limit.spend(who(request))
                except ExceededError as error:
                    return refusal(request, error)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def refusal(request: HttpRequest, error: ExceededError) -> HttpResponse:
    response = render(request, "429.html", status=HTTPStatus.TOO_MANY_REQUESTS)
    response["Retry-After"] = error.seconds
    return response

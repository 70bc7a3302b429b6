"""Makes requests that hash a password take turns, so that they leave the server to the rounds.

A hash takes as much CPU as dozens of steps of a round. So these requests are charged the CPU time
that they use. One whose turn is near waits for it. Any other gets a page that sends it again,
and holds no thread meanwhile.
"""

import random
import time
from datetime import timedelta
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from feedback.accounts import login_throttle
from feedback.throttling import rate_limits

# In milliseconds of CPU: a sixth of a core for an address, and a quarter for the site.
ADDRESS = rate_limits.Limit("hashing", 1500, timedelta(seconds=9))
SITE = rate_limits.Limit("all hashing", 1500, timedelta(seconds=6))
DEPOSIT = 500  # until the cost is known, which also bounds how many are under way
PATIENCE = timedelta(seconds=4)
RETRY_SECONDS = 3, 10  # spread, so that a classroom does not come back all at once


def in_turn(view: rate_limits.View) -> rate_limits.View:
    """Guard a view that hashes a password when its form is sent."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method in {"GET", "HEAD"}:
            return view(request, *args, **kwargs)
        started, budgets = time.thread_time(), _budgets(request)
        try:
            wait = _book(budgets)
        except rate_limits.ExceededError:
            return _come_back(request)
        try:
            time.sleep(wait.total_seconds())
            return view(request, *args, **kwargs)
        finally:
            used = round(1000 * (time.thread_time() - started))
            with transaction.atomic():
                for limit, who in budgets:
                    limit.refund(who, DEPOSIT - min(used, limit.number))

    return guarded


def _budgets(request: HttpRequest) -> list[tuple[rate_limits.Limit, str]]:
    """List what pays for a request. Regulars have a share that no flood of newcomers uses up."""
    name = request.POST.get("login", "")
    regular = request.user.is_authenticated or (
        request.path == reverse("account_login") and login_throttle.knows_browser(request, name)
    )
    return [(ADDRESS, rate_limits.address(request)), (SITE, "regulars" if regular else "newcomers")]


def _book(budgets: list[tuple[rate_limits.Limit, str]]) -> timedelta:
    for limit, who in budgets:  # first without writing, since SQLite's one writer is the rounds'
        limit.check(who, DEPOSIT, PATIENCE)
    with transaction.atomic():
        return max(limit.spend(who, DEPOSIT, PATIENCE) for limit, who in budgets)


def _come_back(request: HttpRequest) -> HttpResponse:
    seconds = random.randint(*RETRY_SECONDS)
    context = {"sent": list(request.POST.items()), "seconds": seconds}
    response = render(request, "account/wait.html", context, status=HTTPStatus.TOO_MANY_REQUESTS)
    response["Retry-After"] = seconds
    add_never_cache_headers(response)  # it holds the password that they sent
    return response

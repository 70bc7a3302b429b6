"""GET /healthz: 200 when every part of the site works, and otherwise 503 naming the part."""

import os
from collections.abc import Callable

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from kombu.exceptions import OperationalError

from mtreview.celery import app
from translation.jobs import heartbeats
from translation.models import Project
from translation.models.job_kinds import QUEUES
from translation.moses.client import DecoderUnavailable, probe


def _database() -> bool:
    Project.objects.exists()
    return True


def _broker() -> bool:
    if not settings.REDIS_URL:
        return os.access(settings.DATA_DIR / "queue", os.W_OK)
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
    return True


def _decoder() -> bool:
    probe(settings.MOSES_URL)
    return True


CHECKS: dict[str, Callable[[], bool]] = {
    "database": _database,
    "broker": _broker,
    "worker": lambda: heartbeats.alive(*{f"{queue} worker" for queue in QUEUES}),
    "scheduler": lambda: heartbeats.alive("scheduler"),
    "decoder": _decoder,
}


def _works(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except (DatabaseError, OperationalError, DecoderUnavailable):
        return False


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    # The page is public, so it says which part is down but not why: errors name hosts.
    down = [part for part, check in CHECKS.items() if not _works(check)]
    response = JsonResponse({"ok": not down, "down": down}, status=503 if down else 200)
    # Django would log each 503 as a server error, on every poll of a starting site.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response

"""Signs of life, kept in the database so that every process sees them."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from translation.models import Heartbeat

INTERVAL_SECONDS = 5.0
# Generous, because a compiled kernel can keep the pulse's thread from running.
SILENCE = timedelta(seconds=60)

logger = logging.getLogger(__name__)


def beat(*names: str) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(name=name, at=timezone.now()) for name in names],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["at"],
    )


def alive(*names: str) -> bool:
    recent = Heartbeat.objects.filter(name__in=names, at__gt=timezone.now() - SILENCE)
    return recent.count() == len(names)


class Pulse(threading.Thread):
    """Writes a sign of life every few seconds until stopped, and outlasts a database restart."""

    def __init__(self, write: Callable[[], object]) -> None:
        super().__init__(daemon=True)
        self._write = write
        self._stopped = threading.Event()

    def run(self) -> None:
        while not self._stopped.wait(INTERVAL_SECONDS):
            try:
                self._write()
            except DatabaseError as error:
                logger.warning("Could not write a heartbeat: %s", error)
            finally:
                connection.close()

    def stop(self) -> None:
        self._stopped.set()
        self.join()

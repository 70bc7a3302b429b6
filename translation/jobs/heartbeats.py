"""Signs of life, kept in the database so that every process sees them."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.db.models.functions import Now

from translation.db import clock
from translation.jobs import retries, watchdog
from translation.models import Heartbeat

INTERVAL_SECONDS = 5.0
# Generous, because a compiled kernel can keep the pulse's thread from running.
SILENCE = timedelta(seconds=60)

logger = logging.getLogger(__name__)


def beat(*names: str) -> None:
    Heartbeat.objects.bulk_create(
        # In one order, or two workers with the same queues could deadlock.
        [Heartbeat(name=name, at=Now()) for name in sorted(set(names))],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["at"],
    )


def alive(*names: str) -> bool:
    recent = Heartbeat.objects.filter(name__in=names, at__gt=clock.now() - SILENCE)
    return recent.count() == len(names)


def unbroken(name: str) -> bool:
    """Write a heartbeat, and say whether this name has written them for a while without a gap.

    After the database was down or the machine asleep, everyone has been silent, and must be given
    time to speak before they are taken for dead.
    """
    now, resumed = clock.now(), f"{name} resumed"
    times = dict(Heartbeat.objects.filter(name__in=[name, resumed]).values_list("name", "at"))
    if len(times) < 2 or now - times[name] > SILENCE / 2:
        beat(name, resumed)
        return False
    beat(name)
    return now - times[resumed] > SILENCE / 4


class Pulse(threading.Thread):
    """Writes a sign of life every few seconds until stopped, and outlasts a database restart."""

    def __init__(self, write: Callable[[], object], *, at_once: bool = False) -> None:
        super().__init__(daemon=True)
        self._write, self._at_once = write, at_once
        self._stopped = threading.Event()
        self._failing = False

    def run(self) -> None:
        if self._at_once:
            self._beat()
        while not self._stopped.wait(INTERVAL_SECONDS):
            self._beat()

    @watchdog.overhead()
    def _beat(self) -> None:
        try:
            self._write()
            self._failing = False
        except Exception as error:
            if not self._failing:
                logger.warning("Could not write a heartbeat: %s", retries.first_line(error))
            self._failing = True
        finally:
            connection.close()  # each running job has a pulse, and PostgreSQL takes only so many

    def stop(self) -> None:
        self._stopped.set()
        self.join()

"""Celery beat, doing the periodic work itself instead of sending it to a worker.

As messages, ticks would pile up while no worker runs, wait behind long jobs, and stop with the
broker, whose lost messages it is their job to replace.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from celery import beat
from django.db import connection

# So that a tick that is busy tidying up leaves room for the next.
AT_ONCE = 2


class Scheduler(beat.Scheduler):
    producer: Any = None  # or beat would wait for the broker

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._threads = ThreadPoolExecutor(AT_ONCE)
        self._running: list[Future[None]] = []

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        self._running = [each for each in self._running if not each.done()]
        if len(self._running) < AT_ONCE:
            self._running.append(self._threads.submit(self._run, str(entry.task)))

    def _run(self, task: str) -> None:
        try:
            self.app.tasks[task].apply()  # which logs a failure
        finally:
            connection.close()

"""Keeps fresh the file that a container's health check looks at, in workers and the scheduler."""

from contextlib import suppress
from typing import Any

from celery import current_app, signals
from django.db import connection
from kombu.exceptions import OperationalError

from mtreview import vitals
from translation.jobs import heartbeats


def _touch_if_connected() -> None:
    connection.ensure_connection()
    with suppress(OperationalError), current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        vitals.touch()


@signals.worker_ready.connect
def _start_in_worker(**_: Any) -> None:
    heartbeats.Pulse(_touch_if_connected, at_once=True).start()  # a job may take hours


@signals.beat_init.connect
def _start_in_scheduler(**_: Any) -> None:
    signals.task_postrun.connect(_tick_ended)


def _tick_ended(**_: Any) -> None:
    vitals.touch()

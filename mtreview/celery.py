"""The Celery app. Messages only wake workers up: the truth about a job is its database row."""

import os
import ssl
import sys
from functools import cache
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from mtreview import data_folder, ownership

TICK_SECONDS, EXPIRY_SECONDS = 2, 60
# Pages come first for the CPU, and training, which nobody waits for, last.
NICENESS, TRAINING_NICENESS = 8, 19

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mtreview.settings")

app = Celery("mtreview", include=["feedback.tasks"])
app.conf.update(
    task_default_queue="translation",
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,  # or a Redis that is full or read-only would end the worker
    # It concerns only tasks that are acknowledged late, which ours are not. Unset, Celery warns.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    beat_scheduler="mtreview.workers.beat:Scheduler",
    beat_schedule={
        "tick": {"task": "feedback.tasks.tick", "schedule": TICK_SECONDS},
        "expiry": {"task": "mtreview.celery.remove_expired_copies", "schedule": EXPIRY_SECONDS},
    },
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={
            # kombu sets none, and would wait for ever. This must outlast its poll of one second.
            "socket_timeout": 3,
            "socket_connect_timeout": 3,
            "socket_keepalive": True,
            # Or Redis would keep each message until its job ends, and deliver it again hourly.
            "ack_emulation": False,
        },
    )
    if settings.REDIS_URL.startswith("rediss:"):  # for which kombu would accept any certificate
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
else:
    _queue = str(data_folder.location() / "queue")
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="mtreview.workers.folder_broker:Transport",
        broker_transport_options={
            "data_folder_in": _queue,
            "data_folder_out": _queue,
            "polling_interval": 0.05,
        },
    )


@app.task
def remove_expired_copies() -> None:
    from mtreview.backups import upgrades  # needs the models, which are loaded later

    upgrades.remove_expired()


@signals.worker_init.connect
@signals.beat_init.connect
def _require_own_folder(**_: Any) -> None:
    try:
        ownership.require()
    except ImproperlyConfigured as error:
        sys.exit(f"mtreview: {error}")  # Celery would log any other exception, and go on


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Celery sets logging up by itself unless this signal has a receiver."""


@signals.worker_ready.connect
def _start_work(**_: Any) -> None:
    from translation.jobs import heartbeats  # needs the models, which are loaded later

    queues = frozenset(app.amqp.queues.consume_from)

    def beat() -> None:
        _greet(queues)
        heartbeats.beat(*(f"{queue} worker" for queue in queues))

    heartbeats.Pulse(beat, at_once=True).start()
    os.nice(TRAINING_NICENESS if queues == {"training"} else NICENESS)


@cache
def _greet(queues: frozenset[str]) -> None:
    """Ask for the work that a new worker begins with, once, as soon as the database answers."""
    from translation.jobs import lifecycle
    from translation.models import Job
    from translation.systems.services import schedule
    from translation.versions import registry

    if "services" in queues:
        schedule.resume(schedule.services())  # a new process may have new keys
    if "update" in queues:
        for system in registry.systems_with_a_model():
            lifecycle.request(system, Job.Kind.UPDATE)  # which warms the new process up

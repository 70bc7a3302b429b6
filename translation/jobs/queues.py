"""Sends a job's message to the broker. It only wakes a worker, and may be lost or come twice."""

from celery import current_app
from kombu import Connection

from translation.models import Job

TASK = "perform"


def send(job: Job) -> None:
    with _connected() as broker:
        current_app.send_task(TASK, [job.pk], queue=job.spec.queue, connection=broker, retry=False)


def length(queue: str) -> int:
    """Count the messages that no worker has fetched yet."""
    with _connected() as broker:
        # Not passively, since an empty queue does not exist for Redis.
        count: int = broker.default_channel.queue_declare(queue).message_count  # type: ignore[attr-defined]
    return count


def _connected() -> Connection:
    """Connect to the broker, trying once. The scheduler sends again whatever fails."""
    return current_app.connection_for_write().ensure_connection(max_retries=0)

"""The broker's side of a job: a message that wakes a worker up, and may be lost or come twice."""

from celery import current_app
from kombu import Connection

from translation.models import Job

TASK = "perform"
# Updates have a worker to themselves, so that they never wait for a training. So have requests to
# services, so that nothing else waits for those.
QUEUES: dict[str, str] = {
    Job.Kind.TRANSLATE: "translation",
    Job.Kind.SECOND_ROUND: "translation",
    Job.Kind.UPDATE: "update",
    Job.Kind.DRAFT: "services",
    Job.Kind.RETRAIN: "training",
    Job.Kind.EXPERIMENT: "training",
    Job.Kind.FOLD: "training",
    Job.Kind.EFFECT: "training",
    Job.Kind.IMPORT: "translation",
    Job.Kind.TRAIN: "training",
    Job.Kind.ORDER: "training",
    Job.Kind.MEASURE: "training",
    Job.Kind.DOMAIN: "training",
    Job.Kind.SYNTHESISE: "training",
}


def kinds(queue: str) -> list[str]:
    return [kind for kind, own in QUEUES.items() if own == queue]


def send(job: Job) -> None:
    with _connected() as broker:
        current_app.send_task(
            TASK, [job.pk], queue=QUEUES[job.kind], connection=broker, retry=False
        )


def length(queue: str) -> int:
    """The messages that no worker has fetched yet."""
    with _connected() as broker:
        # Not passively, since an empty queue does not exist for Redis.
        count: int = broker.default_channel.queue_declare(queue).message_count  # type: ignore[attr-defined]
    return count


def _connected() -> Connection:
    """One try: the scheduler makes the others."""
    return current_app.connection_for_write().ensure_connection(max_retries=0)

from celery import shared_task

from feedback import corrections, learning, pool
from translation import heartbeats, jobs, retraining
from translation.models import Job
from translation.tasks import translate


@shared_task
def retrain(job_id: int) -> None:
    jobs.perform(
        job_id, lambda run: retraining.retrain(run, corrections.examples(run.system.project))
    )


@shared_task
def tick() -> None:
    """All periodic work. Each part looks at the present state, so a lost tick loses nothing."""
    heartbeats.beat("scheduler")
    pool.release_expired()
    jobs.sweep()
    learning.schedule_retraining()
    jobs.dispatch(
        lambda job: (retrain if job.kind == Job.Kind.RETRAIN else translate).delay(job.pk)
    )

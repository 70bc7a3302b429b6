from celery import shared_task

from translation import jobs
from translation.translating import translate_pending


@shared_task
def translate(job_id: int) -> None:
    jobs.perform(job_id, translate_pending)

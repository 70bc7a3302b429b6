"""The admin's front page: the queues and their workers, the decoder, and the last retraining."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.conf import settings
from django.contrib import admin
from django.db.models import Count, Min, Q, QuerySet
from django.http import HttpRequest, HttpResponse

from translation.admin.changelist import curated
from translation.errors import InputError
from translation.jobs import heartbeats
from translation.models import Job, ModelVersion, Project, System, job_kinds
from translation.moses.client import DecoderUnavailable, probe
from translation.systems.decoder import fixed_pair
from translation.systems.services import schedule
from translation.versions import damage

DECODER_PATIENCE = 0.5  # seconds


@dataclass
class Decoder:
    works: bool
    state: str
    reason: str = ""


def front_page(request: HttpRequest) -> HttpResponse:
    own = Job.objects.filter(project__in=curated(request))
    ended = own.filter(kind=Job.Kind.RETRAIN, state__in=[Job.State.DONE, Job.State.FAILED])
    marked = ModelVersion.objects.exclude(damage="").values("system")
    damaged = System.objects.filter(project__in=curated(request), pk__in=marked)
    services = schedule.services().filter(project__in=curated(request))
    context = {
        "queues": [_queue(name, own) for name in job_kinds.QUEUES],
        "scheduler": heartbeats.alive("scheduler"),
        "decoder": _decoder(),
        "services": services.select_related("project").order_by("project__name", "name"),
        "damage": [(each, text) for each in damaged if (text := damage.to_restore(each))],
        "retraining": ended.select_related("project").order_by("-finished_at").first(),
    }
    return admin.site.index(request, context)


def _queue(name: str, own: QuerySet[Job]) -> dict[str, object]:
    kinds, queued = job_kinds.kinds(queue=name), Q(state=Job.State.QUEUED)
    jobs = own.filter(kind__in=kinds, state__in=Job.ACTIVE).aggregate(
        waiting=Count("pk", filter=queued),
        running=Count("pk", filter=~queued),
        oldest=Min("created_at", filter=queued),
    )
    alive = heartbeats.alive(f"{name} worker")
    return {"name": name, "alive": alive, "kinds": ",".join(kinds), **jobs}


def _decoder() -> Decoder:
    """Probe the decoder, in a thread, because no socket's timeout covers looking up a name."""
    pool = ThreadPoolExecutor(1)
    answer = pool.submit(probe, settings.MOSES_URL)
    pool.shutdown(wait=False)
    try:
        service = answer.result(DECODER_PATIENCE)
    except TimeoutError:
        return Decoder(False, "Not answering", f"No reply within {DECODER_PATIENCE} seconds.")
    except DecoderUnavailable as error:
        return Decoder(False, "Down", str(error))
    if service.versions:
        return Decoder(True, "Up")
    try:
        pair = f" for {'-'.join(fixed_pair())}" if Project.objects.exists() else ""
    except InputError as error:
        return Decoder(False, "Up, but not used", str(error))
    return Decoder(True, f"Up, with one fixed model{pair}")

"""The half of benchmarks/corpus.py that needs Django."""

import time
from statistics import median

from django.db.models import F
from django.test import Client

from benchmarks import rounds_site
from benchmarks.timing import table
from feedback import roles
from feedback.models import Measurement, Review, Volunteer
from translation import bulk, curation
from translation.models import Project

SCORES = "bleu", "chrf", "ter", "reference_bleu", "reference_chrf", "reference_ter"
LISTS = [
    *(f"translation/sentence/{query}" for query in ("", "?p=200", "?status=retired")),
    *(
        f"translation/sentence/{query}"
        for query in ("?held_out__exact=1", "?q=illalla", "?q=zebra")
    ),
    *(
        f"feedback/review/{query}"
        for query in ("", "?decision__exact=accepted", "?step__exact=flagged")
    ),
    *(f"feedback/review/{query}" for query in ("?volunteer__excluded__exact=1", "?q=zebra")),
    *("feedback/contributor/", "feedback/flag/", "translation/job/", "translation/project/"),
]


def fill(reviews: int) -> None:
    project = curation.prepare_project("news", ("fi", "en"))
    curation.save_project(project)
    Volunteer.objects.bulk_create(
        Volunteer(pk=n, username=f"volunteer{n}") for n in range(1, rounds_site.VOLUNTEERS + 1)
    )
    rounds_site.add_history(project, int(reviews / rounds_site.DONE) + 1)


def _milliseconds(url: str) -> list[str]:
    client, curator = Client(SERVER_NAME="localhost"), Volunteer.objects.earliest("pk")
    roles.grant(Project.objects.get(), curator, "curator")
    client.force_login(curator)
    client.get("/admin/")
    times = []
    for _ in range(3):
        started = time.perf_counter()
        if (status := client.get(url).status_code) != 200:
            raise SystemExit(f"{url} answered {status}")
        times.append(1000 * (time.perf_counter() - started))
    return [url, f"{median(times):.0f}"]


def time_results() -> None:
    """With every figure to draw: varied ratings and times, second opinions and scores."""
    varied = {field.name: F("pk") * 7 % 97 for field in Review._meta.fields if "sec" in field.name}
    grades = {"intelligibility": F("pk") % 5 + 1, "accuracy": F("pk") / 3 % 5 + 1}
    Review.objects.update(translation=F("translation") / 2 + 1, **grades, **varied)
    ids = Review.objects.values_list("pk", flat=True)
    rows = [(pk, *(pk * step % 100 for step in (3, 7, 11, 13, 17, 19))) for pk in ids]
    bulk.insert(Measurement, ("review", *SCORES), rows, references=1)
    title = f"The results page at {len(rows):,} reviews"
    table(title, ["Page", "Median ms"], [_milliseconds("/projects/news/results/")])


def time_admin() -> None:
    title = f"A curator's lists at {Review.objects.count():,} reviews"
    table(title, ["List", "Median ms"], [_milliseconds(f"/admin/{each}") for each in LISTS])

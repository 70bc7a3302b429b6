"""The half of benchmarks/load.py that needs Django: it fills a site, and checks it afterwards."""

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import connection
from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Greatest
from django.test import Client
from django.utils import timezone

from benchmarks import sites
from benchmarks.load_crowd import PACE, Record, Visitor
from benchmarks.timing import table
from feedback.models import Review, Score, Volunteer
from translation.formats.entries import Entry, read_entries
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, Translation
from translation.projects import baselines, curation

LANGS = ("fi", "en")
HELD_OUT = 200
TRUSTED_ONE_IN = 50
TARGET_SECONDS = 0.1
KINDS = {
    "Steps": ("step", "last step"),
    "Of those, the last of a round, with its summary": ("last step",),
    "Starting a round, two requests": ("start",),
    "Refreshing a summary": ("refresh",),
}


def measure(data: str, baseline: str, volunteers: int, seconds: int) -> None:
    project, corrections = _fill(Path(data), Path(baseline))
    sessions = [_session(number) for number in range(volunteers)]
    with sites.serving() as site:
        sites.wait(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists(), pause=0.5)
        lifecycle.request(project.systems.get(), Job.Kind.RETRAIN)
        began, before, until = timezone.now(), _cpu(site.pid), time.perf_counter() + seconds
        crowd = [Visitor(site.url, s, n, corrections, until) for n, s in enumerate(sessions)]
        for visitor in crowd:
            visitor.start()
        for visitor in crowd:
            visitor.join()
        spent, learning, log = _cpu(site.pid) - before, _learning(began), site.log.read_text()
    records = [visitor.record for visitor in crowd]
    title = f"{volunteers} volunteers at {PACE} times human pace for {seconds} s, on {_setting()}"
    header = ["Request", "Count", "A second", "Median ms", "95%", "99%", "Slowest", "Under 100 ms"]
    table(title, header, [_waits(label, records, seconds) for label in KINDS])
    table("Checks", ["What", "Count"], [*_faults(records, log), *_checks(records), *learning])
    table("CPU time", ["Process", "Seconds"], [(p, f"{s:.1f}") for p, s in spent.most_common()])


def _fill(data: Path, baseline: Path) -> tuple[Project, dict[str, str]]:
    """A project with every default. Also returns the correction that each sentence is to get."""

    def read(name: str) -> list[Entry]:
        return read_entries(str(data / name), LANGS, data / f"{name}.doc")

    project, test = curation.prepare_project("news", LANGS), read("test")
    curation.save_project(project)
    pool = read("more-news") + read("dev") + test[HELD_OUT:]
    import_entries(project, test[:HELD_OUT], role="held_out")
    import_entries(project, [entry._replace(target="") for entry in pool])
    import_entries(project, earlier := read("corrections"), role="corrections")
    baselines.install(project, baseline)
    return project, {entry.source: entry.target for entry in pool + earlier}


def _session(number: int) -> str:
    trusted, client = number % TRUSTED_ONE_IN == 0, Client()
    client.force_login(Volunteer.objects.create_user(f"volunteer{number}", trusted=trusted))
    return client.cookies["sessionid"].value


def _setting() -> str:
    broker = "Redis" if settings.REDIS_URL else "the folder broker"
    if connection.vendor == "sqlite":
        return f"SQLite and {broker}"
    with connection.cursor() as cursor:
        cursor.execute("SHOW fsync")
        return f"PostgreSQL (fsync {cursor.fetchone()[0]}) and {broker}"


def _waits(label: str, records: Sequence[Record], seconds: int) -> list[object]:
    waits = np.array([s for each in records for kind, s in each.waits if kind in KINDS[label]])
    if not len(waits):
        return [label, 0]
    times = (f"{1000 * each:.0f}" for each in np.percentile(waits, [50, 95, 99, 100]))
    quick = f"{np.mean(waits < TARGET_SECONDS):.1%}"
    return [label, f"{len(waits):,}", f"{len(waits) / seconds:.1f}", *times, quick]


def _faults(records: Sequence[Record], log: str) -> list[tuple[str, object]]:
    errors = Counter(error for each in records for error in each.errors)
    logged = Counter(re.findall(r"\b(?:ERROR|CRITICAL)\b.{,100}", log))
    return [
        ("Errors that volunteers saw", errors.total()),
        *errors.most_common(5),
        ("Errors in the site's log", logged.total()),
        *logged.most_common(5),
        ("“database is locked” in the log", log.count("database is locked")),
        ("Failed jobs", Job.objects.filter(state=Job.State.FAILED).count()),
    ]


def _checks(records: Sequence[Record]) -> list[tuple[str, object]]:
    acknowledged = Counter(answer for each in records for answer in each.acknowledged)
    steps = Review.Step.INTELLIGIBILITY, Review.Step.ACCURACY, Review.Step.CORRECTION
    stored = Counter(
        (pk, step.value, str(answer))
        for pk, *answers in Review.objects.values_list("pk", *steps)
        for step, answer in zip(steps, answers, strict=True)
        if answer
    )
    handed = Translation.objects.annotate(
        times=Count("reviews"), target=Greatest("quota", "project__reviews_wanted")
    )
    points = Score.objects.aggregate(points=Sum("points", default=0))["points"]
    done = Review.objects.filter(step=Review.Step.DONE).count()
    return [
        ("Answers acknowledged", f"{acknowledged.total():,}"),
        ("Of those, not stored exactly once", (acknowledged - stored).total()),
        ("Stored but not acknowledged", (stored - acknowledged).total()),
        ("Points, less corrections", points - done),
        (
            "Sentences handed out more than their target",
            handed.filter(times__gt=F("target")).count(),
        ),
        ("Sentences whose count of claims is wrong", handed.exclude(claims=F("times")).count()),
    ]


def _learning(began: datetime) -> list[tuple[str, object]]:
    now = timezone.now()
    during = Q(finished_at=None) | Q(finished_at__gt=began)
    runs = Job.objects.filter(during, kind=Job.Kind.RETRAIN, started_at__isnull=False)
    spans = [
        (end or now) - (start or now)
        for start, end in runs.values_list("started_at", "finished_at")
    ]
    share = sum(span / (now - began) for span in spans)
    updates = ModelVersion.objects.filter(created_at__gt=began).exclude(parent=None)
    return [
        ("Retrainings finished", runs.filter(state=Job.State.DONE).count()),
        ("Share of the time in which one ran", f"{share:.0%}"),
        ("Instant updates", updates.count()),
    ]


def _cpu(launcher: int) -> Counter[str]:
    """Seconds so far, by part of the site."""
    spent: Counter[str] = Counter()

    def add(name: str, pid: int) -> None:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        spent[name] += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")  # type: ignore[assignment]

    add("The simulated volunteers", os.getpid())
    for pid in sites.children(launcher):
        command = Path(f"/proc/{pid}/cmdline").read_text()
        part = re.search(r"(?<=\0)(gunicorn|beat|moses)\b|(?<=-Q\0)[\w,]+", command)
        for each in (pid, *sites.children(pid)):
            add(part[0] if part else "other", each)
    return spent

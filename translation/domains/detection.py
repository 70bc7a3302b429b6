"""Tells projects apart by their text, and runs the job that learns how and writes their report."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from translation.domains import domain_report
from translation.engine.classifier.grams import Counts, general_text
from translation.engine.classifier.profile import Choice, Profile, choose, learn
from translation.engine.storage.manifest import PHRASE_BASED
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Domain, Job, ModelVersion, Project, Sentence, System
from translation.projects import baselines, curation
from translation.training.training_set import Correction

SAMPLE, RUNS = 20_000, 200  # sentences, taken in this many runs from all over the project
# A busy project changes all the time. After a run it rests, the longer the more it cost.
LEAST_REST, MOST_REST, TIMES_THE_RUN = timedelta(seconds=15), timedelta(hours=1), 20
_OPEN_PROFILES = 64  # of at most 800 KB each


def schedule() -> None:
    """Request a domain job for each system that has changed, found by one cheap query."""
    busy = Job.objects.filter(system=OuterRef("pk"), state__in=Job.ACTIVE, kind=Job.Kind.DOMAIN)
    rested = Q(domain__rests_until=None) | Q(domain__rests_until__lte=timezone.now())
    own = {"system": OuterRef("pk")}
    sentences = Sentence.objects.filter(project=OuterRef("project"), status=Sentence.Status.ACTIVE)
    versions = ModelVersion.objects.filter(**own, current_since__isnull=False)
    state = {
        "version": _last(versions, "current_since"),
        "sentence": _last(sentences),
        # Any change to which sentences or corrections count asks for an update.
        "change": _last(Job.objects.filter(**own, kind__in=[Job.Kind.UPDATE, Job.Kind.RETRAIN])),
    }
    idle = System.objects.filter(rested, ~Exists(busy)).annotate(**state)
    for pk, recorded, version, *rest in idle.values_list("pk", "domain__stamp", *state):
        if version and (stamp := str([version, *rest])) != recorded:
            # Recorded now, so that a job that fails is not repeated until something changes.
            with transaction.atomic():
                Domain.objects.update_or_create(system_id=pk, defaults={"stamp": stamp})
                lifecycle.request(System.objects.get(pk=pk), Job.Kind.DOMAIN)


def _last(rows: QuerySet[Any], order: str = "pk") -> Subquery:
    return Subquery(rows.order_by(f"-{order}").values("pk")[:1])


def describe(run: Run, corrections: Sequence[Correction]) -> str:
    started = timezone.now()
    Domain.objects.get_or_create(system=run.system)
    row = Domain.objects.filter(system=run.system)
    try:
        sentences = _own_text(run.system.project, corrections)
        profile = _profile_of(sentences, run.system.project) if sentences else None
        digest = hashlib.sha256(profile).hexdigest() if profile else ""
        row.exclude(profile_digest=digest).update(profile=profile, profile_digest=digest)
        run.log(f"Learned to recognise the domain from {len(sentences):,} sentences.")
        return domain_report.measure(run, corrections)
    finally:
        now = timezone.now()
        rest = min(max(LEAST_REST, TIMES_THE_RUN * (now - started)), MOST_REST)
        row.update(rests_until=now + rest)


def _own_text(project: Project, corrections: Sequence[Correction]) -> list[str]:
    """Sample the project's sentences, and add the sources of its newest corrections."""
    rows = curation.for_volunteers(project).order_by("pk")
    ids, texts = list(rows.values_list("pk", flat=True)), rows.values_list("text", flat=True)
    if len(ids) <= SAMPLE:
        sample = list(texts)
    else:
        firsts = [ids[len(ids) * run // RUNS] for run in range(RUNS)]
        sample = [text for pk in firsts for text in texts.filter(pk__gte=pk)[: SAMPLE // RUNS]]
    newest = [each.example for each in corrections[-SAMPLE:]]
    return list(dict.fromkeys([*sample, *(e.source for e in newest if not e.synthetic)]))


def _profile_of(sentences: Sequence[str], project: Project) -> bytes:
    """Learn a profile against the pair's general text, so that projects' scores compare."""
    baseline = baselines.of_pair(project.langs, PHRASE_BASED)
    return learn(sentences, _general(baseline.path) if baseline else Counts.of([])).to_bytes()


@lru_cache(maxsize=2)
def _general(baseline: Path) -> Counts:
    return Counts.of(general_text(baseline))


def classify(systems: Sequence[System], sentences: Sequence[str]) -> Choice:
    """Choose the system whose domain is nearest to the text, among those that have a profile."""
    described = Domain.objects.filter(system__in=systems).exclude(profile_digest="")
    digests = dict(described.values_list("system", "profile_digest"))
    places = [place for place, system in enumerate(systems) if system.pk in digests]
    if not places:
        return Choice(0, fits=False)
    profiles = [_stored(systems[place].pk, digests[systems[place].pk]) for place in places]
    nearest, fits = choose(profiles, sentences)
    return Choice(places[nearest], fits)


@lru_cache(maxsize=_OPEN_PROFILES)
def _stored(system_id: int, digest: str) -> Profile:
    content = Domain.objects.values_list("profile", flat=True).get(system=system_id)
    return Profile.from_bytes(bytes(content)) if content else learn([], Counts.of([]))

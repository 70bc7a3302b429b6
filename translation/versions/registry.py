"""Records model versions, and which of a system's is in each state.

| State    | The version                                                                  |
|----------|------------------------------------------------------------------------------|
| promoted | that a check or a curator chose last                                         |
| basis    | that instant updates build on: the promoted one, unless that is damaged      |
| current  | that is to translate: the basis, plus trusted and less withdrawn corrections |
| serving  | that the translation job has begun with, which is soon the current one       |
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from translation.db import clock
from translation.engine.storage.manifest import PHRASE_BASED, read_manifest
from translation.errors import InputError
from translation.jobs import lifecycle, retries
from translation.models import Job, ModelVersion, Project, System
from translation.models.systems import system_kinds
from translation.versions import retention


def promoted(system: System) -> ModelVersion | None:
    """Find the version that was promoted last."""
    return _by_promotion(system).last()


def basis(system: System) -> ModelVersion:
    """Find the promoted version. If it is damaged, its baseline, or else the last whole one."""
    version = promoted(system)
    if version is None:
        raise InputError(no_model(system))
    if not version.damage:
        return version
    if not version.origin.damage:
        return version.origin
    return _by_promotion(system).filter(damage="").exclude(folder="").last() or version


def _by_promotion(system: System) -> QuerySet[ModelVersion]:
    ever_promoted = system.versions.exclude(promoted_at=None).defer("learned", "dormant")
    return ever_promoted.order_by("promoted_at", "number")


def current(system: System) -> ModelVersion | None:
    """Find the version that serves, or that will as soon as a worker has tried it."""
    made_current = system.versions.exclude(current_since=None).defer("learned", "dormant")
    return made_current.order_by("current_since").last()


def cleared(version: ModelVersion) -> set[int | str]:
    """Collect the ids of the corrections that may serve with a version without a new check."""
    return {*version.learned, *version.dormant}


def on_trial(system: System) -> ModelVersion | None:
    """Find the newest baseline, if it has neither served nor been adapted and checked yet."""
    baselines = system.versions.filter(verdict=ModelVersion.Verdict.BASELINE)
    newest = baselines.defer("learned").order_by("number").last()
    if newest is None or newest.promoted_at or newest.damage or not newest.folder:
        return None
    return None if system.versions.filter(baseline=newest).exists() else newest


def no_model(system: System) -> str:
    return (
        f"Project {system.project.slug} has no model for its system {system.name}. Import a "
        "parallel corpus in the admin, add a neural system, or use `mtreview install_model`."
    )


def systems_with_a_model() -> QuerySet[System]:
    has_model = Exists(ModelVersion.objects.filter(system=OuterRef("pk")))
    return System.objects.filter(has_model).order_by("pk")


def own_systems() -> QuerySet[System]:
    """Find the systems that have a model of one of our engines."""
    has_own = Exists(ModelVersion.objects.filter(system=OuterRef("pk"), outside=False))
    return System.objects.filter(has_own).order_by("pk")


def first_system(project: Project) -> System | None:
    """Find the first system that learns, which is the only one that volunteers are told of."""
    return next(filter(System.learns, systems_with_a_model().filter(project=project)), None)


def first_phrase_based(project: Project) -> System | None:
    return own_systems().filter(project=project, kind__in=system_kinds(engine=PHRASE_BASED)).first()


def request_updates(project: Project, kind: Job.Kind = Job.Kind.UPDATE) -> None:
    """Have a project's models updated. Call it on any change to which corrections count."""
    for system in systems_with_a_model().filter(project=project):
        lifecycle.request(system, kind)


@contextmanager
def new_folder(system: System) -> Iterator[Path]:
    """Yield a path that no model has had, since the decoder remembers models by name.

    If the block fails, whatever it wrote there is removed. But a commit may have gone through
    although the database failed to say so, and then the folder is left for pruning to judge.
    """
    folder = Path(settings.MODELS_DIR, f"{system.project.slug}-{uuid.uuid4().hex[:12]}")
    try:
        yield folder
    except retries.DATABASE_ERRORS:
        raise
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


@transaction.atomic
def record(system: System, folder: Path, **fields: Any) -> ModelVersion:
    manifest = read_manifest(folder)
    system.lock()
    if not system.versions.exists():  # a new rival, against which imported output stays as it is
        affected = systems_with_a_model().filter(kind__in=system_kinds(learns_beside_others=False))
        for other in affected.filter(project=system.project_id):
            lifecycle.request(other, Job.Kind.UPDATE)
    return system.versions.create(
        number=(system.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        folder=folder.name,
        format=manifest.format,
        trained_on=manifest.trained_on,
        outside=manifest.outside,
        **fields,
    )


@transaction.atomic
def promote(version: ModelVersion) -> None:
    """Have this version serve, less what has been withdrawn and plus what is trusted."""
    if version.parent:
        raise InputError(
            f"{version} is an instant update of version {version.parent.number}; promote that."
        )
    if version.baseline_id and not version.system.learns():
        raise InputError(f"{version.system} is not to learn from corrections. Change that first.")
    if version.damage:
        raise InputError(version.damage)
    retention.require_kept(version)
    version.promoted_at = _next_moment(version.system, "promoted_at")
    version.save(update_fields=["promoted_at"])
    lifecycle.request(version.system, Job.Kind.UPDATE)


def roll_back(system: System) -> ModelVersion:
    """Promote the last version before the promoted one that has itself been promoted."""
    earlier = system.versions.filter(number__lt=basis(system).number).exclude(promoted_at=None)
    version = earlier.filter(damage="", erased=False).exclude(folder="").order_by("number").last()
    if version is None:
        raise InputError(f"{system} has no earlier version to go back to.")
    promote(version)
    return version


@transaction.atomic
def make_current(version: ModelVersion) -> None:
    """Translate with exactly this version, beginning again with what nobody has seen."""
    version.system.lock()
    version.current_since = _next_moment(version.system, "current_since")
    version.save(update_fields=["current_since"])
    lifecycle.request(version.system, Job.Kind.TRANSLATE)


def _next_moment(system: System, field: str) -> datetime:
    """Return a time later than any in this field, even if the clock has been set back."""
    now, last = clock.now(), system.versions.aggregate(last=Max(field))["last"]
    return max(now, last + timedelta(microseconds=1)) if last else now


@transaction.atomic
def mark_serving(system: System, version: ModelVersion | None) -> None:
    system.lock()
    system.versions.filter(serving=True).update(serving=False)
    if version:
        system.versions.filter(pk=version.pk, damage="").update(serving=True)

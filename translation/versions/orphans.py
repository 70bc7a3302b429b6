"""Finds the model and report folders that were left behind by processes that were killed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.db.models import Q, QuerySet

from translation.db import clock
from translation.jobs import heartbeats
from translation.models import Experiment, Job, ModelVersion, System
from translation.models.folders import areas
from translation.versions.retention import OWN_NAME

# A command has no row to say that it lives, and the longest training is never silent for so long.
ABANDONED = timedelta(days=2)
_SCRATCH = re.compile(r"\.(?P<name>.+)\.[0-9a-f]{8}\.partial")  # see engine/storage/folders.py
_CHECKPOINT = re.compile(r"\.(\d{1,9})\.checkpoint")


def find(area: str, recorded: set[str], grace: timedelta) -> Iterator[Path]:
    for path in areas()[area].glob("*"):
        if path.name not in recorded and not path.is_symlink():
            with suppress(FileNotFoundError):  # its writer has just finished
                if _is_orphan(area, path, grace):
                    yield path


def checkpoint(system: System) -> Path:
    """Name the folder where a fine-tuning keeps its progress, for the next attempt after a kill."""
    return areas()["models"] / f".{system.pk}.checkpoint"


def _is_orphan(area: str, path: Path, grace: timedelta) -> bool:
    if owner := _CHECKPOINT.fullmatch(path.name):
        runs = Job.objects.filter(kind=Job.Kind.RETRAIN, state__in=Job.ACTIVE)
        return not runs.filter(system=int(owner[1])).exists() and _unchanged_for(path) >= grace
    scratch = _SCRATCH.fullmatch(path.name)
    own = OWN_NAME.fullmatch(scratch["name"] if scratch else path.name)
    if not (scratch or own):
        return False
    quiet = _unchanged_for(path)
    changed = clock.now() - quiet
    if quiet < grace:
        return False
    if own:
        writers = _writers(area, own["owner"])
        if writers.filter(state=Job.State.RUNNING, started_at__lte=changed + grace).exists():
            return False
        if writers.filter(_lost_an_attempt_at(changed)).exists() and not _has_row(area, path):
            return True
    return bool(scratch) and quiet > ABANDONED


def _unchanged_for(folder: Path) -> timedelta:
    """Measure a folder's age by the file system's clock, and by ctime, as a copy keeps mtimes."""
    times = [folder.stat().st_ctime, *(entry.lstat().st_mtime for entry in folder.rglob("*"))]
    os.utime(folder.parent)
    return timedelta(seconds=folder.parent.stat().st_mtime - max(times))


def _writers(area: str, owner: str) -> QuerySet[Job]:
    if area == "models":
        return Job.objects.filter(project__slug=owner)
    return Job.objects.filter(experiment=int(owner)) if owner.isdecimal() else Job.objects.none()


def _lost_an_attempt_at(moment: datetime) -> Q:
    at_work = Q(created_at__lte=moment, heartbeat_at__gte=moment - heartbeats.SILENCE)
    stopped = Q(attempt__gt=0) & ~Q(state__in=[Job.State.RUNNING, Job.State.DONE])
    return at_work & (stopped | Q(attempt__gt=1) | Q(setbacks__gt=0))


def _has_row(area: str, path: Path) -> bool:
    """Say whether a row names the folder. Ask last, since a job may just have recorded it."""
    model = ModelVersion if area == "models" else Experiment
    return model.objects.filter(folder=path.name).exists()

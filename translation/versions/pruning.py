"""Removes the folders that nothing can need again.

A folder goes only if it is known to be the site's: having no row is never enough, since a user may
have put it there, or have pointed the site at the wrong database.
"""

import shutil
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q

from translation.db import clock, locks, sqlite_log
from translation.models import Job, ModelVersion, OwnFolder, System
from translation.models.folders import areas
from translation.models.job_kinds import kinds
from translation.versions import orphans, retention

# Longer than a switch takes to commit, during which a job can still pick the version before it.
GRACE = timedelta(seconds=10)
LOCK = "discarding"  # a backup holds it, and so keeps the folders that its rows name


def discard_replaced() -> None:
    stored, attached = retention.on_disk(), retention.attachments()
    named = {**attached, "models": {version.folder for version in stored}}
    own = {**attached, "models": {v.folder for v in stored if retention.is_own(v)}}
    known = list(OwnFolder.objects.all())
    # First, because it writes nothing to the database, which may be on the disk that is full.
    for area in "models", "experiments":
        recorded = named[area] | {folder.name for folder in known if folder.area == area}
        for path in orphans.find(area, recorded, GRACE):
            shutil.rmtree(path, ignore_errors=True)

    if new := _keys(own) - {(folder.area, folder.name) for folder in known}:
        rows = [OwnFolder(area=area, name=name) for area, name in new]
        OwnFolder.objects.bulk_create(rows, ignore_conflicts=True)
        known = list(OwnFolder.objects.all())
    needed = _keys({**attached, "models": retention.needed_models(stored, retention.SPARE)})
    for folder in known:
        if ((folder.area, folder.name) in needed) != (folder.unneeded_since is None):
            folder.unneeded_since = None if folder.unneeded_since else clock.now()
            folder.save(update_fields=["unneeded_since"])
        if folder.unneeded_since:
            systems = {version.system for version in stored if version.folder == folder.name}
            if _is_free(systems, folder.unneeded_since + GRACE):
                _discard(folder, systems)


def _keys(folders: dict[str, set[str]]) -> set[tuple[str, str]]:
    return {(area, name) for area, names in folders.items() for name in names}


def _is_free(systems: set[int], since: datetime) -> bool:
    """Say whether every job that could have begun to use the folder has ended."""
    if since > clock.now():
        return False
    own = Q(system__in=systems) | Q(system=None, project__systems__in=systems)
    users = Q(own, kind__in=kinds(uses_models="own")) | Q(kind__in=kinds(uses_models="any"))
    return not Job.objects.filter(users, state=Job.State.RUNNING, started_at__lt=since).exists()


def _discard(folder: OwnFolder, systems: set[int]) -> None:
    """Remove a folder. What cannot go yet, such as an open file on NFS, waits for the next tick."""
    path = areas()[folder.area] / folder.name
    with locks.exclusive(LOCK, wait=False) as ours:
        if ours and _release(folder, systems):
            shutil.rmtree(path, ignore_errors=True)
            if not path.exists():
                folder.delete()
            if ModelVersion.objects.filter(system__in=systems, erased=True).exists():
                sqlite_log.empty()


@transaction.atomic
def _release(folder: OwnFolder, systems: set[int]) -> bool:
    """Clear the rows that name a folder unless it is needed, so that none names half of one."""
    if folder.area != "models":
        return folder.name not in retention.attachments()[folder.area]
    for system in System.objects.filter(pk__in=systems).order_by("pk"):
        system.lock()
    stored = retention.on_disk()
    if folder.name in retention.needed_models(stored, retention.SPARE):
        return False
    users = [version.pk for version in stored if version.folder == folder.name]
    retention.discard(ModelVersion.objects.filter(pk__in=users))
    return True

"""Finds model folders whose files have changed or gone, and notices when they are whole again.

Only the finding is recorded. The update job then serves what `registry.basis` falls back on.
"""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from translation.engine.storage.checksums import verify
from translation.errors import DamagedModel
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.jobs.retries import RetryLaterError
from translation.models import Job, ModelVersion, System
from translation.versions import registry

SYSTEMS_A_TICK = 4  # a job that meets damage has its system inspected at once anyway

_in_line: deque[int] = deque()
logger = logging.getLogger(__name__)


def inspect_next() -> None:
    """Inspect the next few systems, so that a tick costs the same however many there are."""
    systems = registry.systems_with_a_model().select_related("project")
    if not _in_line:
        _in_line.extend(systems.values_list("pk", flat=True))
    due = [_in_line.popleft() for _ in range(min(SYSTEMS_A_TICK, len(_in_line)))]
    for system in systems.filter(pk__in=due):
        inspect(system)


def inspect(system: System, *, afresh: bool = False) -> None:
    """Verify the folders of the versions in use, of their replacements, and of damaged ones."""
    seen: set[ModelVersion] = set()
    changed = True
    while changed:
        unseen, changed = _of_interest(system) - seen, False
        seen |= unseen
        for version in unseen:
            if version.folder and (found := _damage(version, afresh)) != version.damage:
                _record(system, version, found)
                changed = True


def require_whole(version: ModelVersion) -> None:
    if found := version.damage or _damage(version, afresh=False):
        raise DamagedModel(found)


def to_restore(system: System) -> str:
    """Say how to restore the system's baseline if it is damaged, since no job can remake it."""
    promoted = registry.promoted(system)
    return promoted.origin.damage if promoted else ""


@contextmanager
def watching(run: Run) -> Iterator[None]:
    """Inspect the models if a job meets damage. A shared job is retried, and any other fails."""
    try:
        yield
    except DamagedModel as error:
        of_project = registry.systems_with_a_model().filter(project=run.project)
        systems = [run.job.system] if run.job.system else list(of_project)
        for system in systems:
            inspect(system, afresh=not to_restore(system))
        if not run.job.spec.shared:
            raise
        raise RetryLaterError(next(filter(None, map(to_restore, systems)), str(error))) from error


def _of_interest(system: System) -> set[ModelVersion]:
    found = set(system.versions.exclude(damage="").exclude(folder="").defer("learned"))
    if registry.promoted(system):
        basis = registry.basis(system)
        used = basis, basis.origin, basis.best, registry.current(system)
        found |= set(filter(None, used))
    return found


def _damage(version: ModelVersion, afresh: bool) -> str:
    try:
        verify(version.path)
        # Another process may have read what this one only remembers.
        if afresh or version.damage:
            verify(version.path, afresh=True)
    except (DamagedModel, OSError) as error:
        if version.baseline_id:
            return f"{version} is damaged, and another is made in its place. {error}"
        return (
            f"{version}, a baseline, is damaged. Put the folder {version.path} back from a backup, "
            f"or give the system a new baseline with `mtreview install_model`. {error}"
        )
    return ""


@transaction.atomic
def _record(system: System, version: ModelVersion, found: str) -> None:
    system.lock()
    row = system.versions.filter(pk=version.pk).exclude(folder="")  # unless it was just pruned
    if not row.exclude(damage=found).update(damage=found):
        return
    if found:
        row.update(serving=False)
        logger.error("%s: %s", system, found)
    else:
        logger.warning("%s: %s is whole again.", system, version)
    lifecycle.request(system, Job.Kind.UPDATE)
    lifecycle.request(system, Job.Kind.TRANSLATE)
    promoted = registry.promoted(system)
    rebuild = promoted and version in (promoted, promoted.origin) and promoted.damage
    if rebuild and not to_restore(system):
        lifecycle.request(system, Job.Kind.RETRAIN)

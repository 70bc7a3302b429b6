"""Makes an import all or nothing without holding the database for as long as it takes.

New sentences are written hidden, in short transactions. One more commits the import. They are then
*settled*: shown if it was committed and removed if not, again a few at a time. If the process dies
at any point, the scheduler or the next import settles what it left.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Case, QuerySet, Value, When

from translation.db import locks
from translation.imports import additions
from translation.jobs import lifecycle
from translation.models import (
    Job,
    Project,
    Reference,
    Sentence,
    System,
    Translation,
    UnsettledImport,
)
from translation.projects import changes, curation
from translation.systems import imported
from translation.systems.base import reconsider
from translation.versions import registry

CHUNK = 10_000
PAUSE = 0.11  # seconds; a writer who waits for SQLite tries again every tenth of a second
TRIES_A_REPORT = 500  # while waiting for another import
Status = Sentence.Status


def hidden(project: Project) -> QuerySet[Sentence]:
    return Sentence.objects.filter(project=project, status=Status.IMPORTING)


@contextmanager
def staged(project: Project, progress: Callable[[str], None]) -> Iterator[None]:
    """Run the block as the project's only import. It writes hidden sentences, then `commit`s."""
    with _turn(project, progress):
        _settle(project)
        with writing(project):
            UnsettledImport.objects.create(project=project)
        try:
            yield
        finally:
            _settle(project)


@contextmanager
def writing(project: Project) -> Iterator[None]:
    """Open one of an import's short transactions, which keeps curators' changes out."""
    with transaction.atomic():
        changes.hold(project.pk)
        yield


def _no_other_import(project_id: int) -> AbstractContextManager[bool]:
    """Try for the project's import lock, and yield False if another import has it."""
    return locks.exclusive(f"import-{project_id}", wait=False)


@contextmanager
def _turn(project: Project, progress: Callable[[str], None]) -> Iterator[None]:
    """Wait for the project's import lock, reporting meanwhile so as not to be taken for hung."""
    for tries in count(1):
        with _no_other_import(project.pk) as ours:
            if ours:
                yield
                return
        if tries % TRIES_A_REPORT == 1:
            progress("Waiting for another import into the project")
        time.sleep(PAUSE)


def commit(project: Project, follow_up: str = "") -> None:
    """Commit the import. `follow_up` is the kind of job that the systems get once it is shown."""
    UnsettledImport.objects.filter(project=project).update(committed=True, follow_up=follow_up)


def settle_abandoned() -> None:
    for unsettled in UnsettledImport.objects.select_related("project"):
        with _no_other_import(unsettled.project_id) as abandoned:
            if abandoned:
                _settle(unsettled.project)


def _settle(project: Project) -> None:
    unsettled = UnsettledImport.objects.filter(project=project).first()
    if unsettled is None:
        return
    offered = hidden(project).filter(held_out=False).exists()
    for waiting in _chunks(project.additions.all()):
        replaces = unsettled.committed and additions.replacements(waiting).exists()
        with changes.changing([project.pk]) if replaces else writing(project):
            if replaces:
                additions.make_room(project, waiting)
            if unsettled.committed:
                additions.add(project, waiting)
            waiting.delete()
    for sentences in _chunks(hidden(project)):
        with writing(project):
            (_show if unsettled.committed else _remove)(sentences)
    with writing(project):
        if unsettled.committed and offered:
            curation.request_order(project)  # before any system is locked
        imported.drop_unused(project)
        if unsettled.committed:
            reconsider(project)
        if unsettled.committed and offered:
            curation.request_translations(project)
        if unsettled.follow_up:
            for system in registry.systems_with_a_model().filter(project=project):
                lifecycle.request(system, Job.Kind(unsettled.follow_up))
        unsettled.delete()


def _chunks(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Yield the rows in chunks. The caller must take each out of `rows` before the next."""
    while last := rows.order_by("pk").values_list("pk", flat=True)[CHUNK : CHUNK + 1].first():
        yield rows.filter(pk__lt=last)
        time.sleep(PAUSE)
    yield rows


def _show(sentences: QuerySet[Sentence]) -> None:
    offered = Translation.objects.filter(sentence__in=sentences.filter(status_reason=""))
    offered.exclude(system__in=System.objects.filter(paused=True)).update(in_pool=True)
    chosen = When(status_reason="", then=Value(Status.ACTIVE))
    sentences.update(status=Case(chosen, default=Value(Status.LEFT_OUT)))


def _remove(sentences: QuerySet[Sentence]) -> None:
    Reference.objects.filter(sentence__in=sentences).delete()
    sentences.only("pk").delete()

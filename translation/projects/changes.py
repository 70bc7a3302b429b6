"""Locks a project while its sentences, people or decisions change, and sets the order of locks.

Every transaction that locks rows of a project begins with that project's lock. Volunteers and
workers share it, and a curator's change has it alone, so the two never interleave. Those who share
it go on to lock a volunteer, then reviews, sentences and translations, then the project's row for
its own jobs, and a system last.

SQLite has one writer at a time, and needs none of this.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from translation.models import Project
from translation.versions import registry

_PROJECTS = 1  # keeps these apart from PostgreSQL's other advisory locks


def hold(project_id: int) -> None:
    """Keep curators' changes out until the transaction ends. Never go on to `changing` in it."""
    _lock("pg_advisory_xact_lock_shared", project_id)


def lock_alone(project_ids: Iterable[int]) -> None:
    """Wait for every write that is under way in these projects, and keep new ones out."""
    for project_id in sorted(project_ids):
        _lock("pg_advisory_xact_lock", project_id)


@contextmanager
def changing(project_ids: Iterable[int]) -> Iterator[None]:
    """Run the block as one transaction with the projects to itself, and have the models follow."""
    ids = set(project_ids)
    with transaction.atomic():
        lock_alone(ids)
        yield
        for project in Project.objects.filter(pk__in=ids).order_by("pk"):
            registry.request_updates(project)


def _lock(function: str, project_id: int) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [_PROJECTS, project_id])

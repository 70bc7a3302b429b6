"""Named locks that all of a site's processes share. They outlast transactions, and end with the
process or, on PostgreSQL, with its connection."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.conf import settings
from django.db import connection

_inside = ContextVar("inside_a_lock", default=False)


@contextmanager
def exclusive(name: str, *, wait: bool) -> Iterator[bool]:
    """Hold the named lock for the block, and yield whether it was got."""
    lock = on_file if connection.vendor == "sqlite" else _advisory
    token = _inside.set(True)
    try:
        with lock(name, wait) as held:
            yield held
    finally:
        _inside.reset(token)


def any_held() -> bool:
    """Say whether this thread is inside a named lock, which a new connection would not hold."""
    return _inside.get()


@contextmanager
def on_file(name: str, wait: bool) -> Iterator[bool]:
    """Lock a file in the data folder, and yield whether the lock was got."""
    with Path(settings.DATA_DIR, f"{name}.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            yield False
        else:
            yield True


@contextmanager
def _advisory(name: str, wait: bool) -> Iterator[bool]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock(%s)", [key])
        held = cursor.fetchone()[0] is not False
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])

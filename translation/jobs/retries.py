"""Recognises transient errors, such as a full disk, after which a job waits and is retried."""

import errno
import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

from translation.db import locks
from translation.jobs import watchdog
from translation.models import Job

# Deadlocks and timeouts are operational errors. A connection that is known to be lost gives the
# other kind.
DATABASE_ERRORS = (OperationalError, InterfaceError)
# SQLite also calls it operational when a query is past a limit, and that never passes.
MOST_DATABASE_RETRIES = 8
FIRST_WAIT, MOST_DOUBLINGS = timedelta(seconds=15), 6
RECONNECT_SECONDS = 1.0
# A copy of a whole folder reports its files' errors as one, which has no number.
_DISK = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS, errno.ESTALE, None}

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class RetryLaterError(Exception):
    """Raised to have a job retried later. The message says what the job waits for."""


def describe(error: Exception, job: Job) -> str:
    """Describe a transient error. Return "" for any other, which makes the job fail."""
    if isinstance(error, RetryLaterError):
        return str(error)
    if isinstance(error, DATABASE_ERRORS) and job.setbacks < MOST_DATABASE_RETRIES:
        return f"The database failed: {first_line(error)}."
    if isinstance(error, OSError) and error.errno in _DISK:
        return f"The disk failed: {error.strerror or first_line(error)}."
    return ""


def wait(job: Job) -> timedelta:
    return FIRST_WAIT * (1 << min(job.setbacks, MOST_DOUBLINGS))


def reconnecting(write: Callable[[], Result], *, insist: bool = False) -> Result:
    """Call `write` again until the database is back, unless a transaction or a lock was lost.

    With `insist`, also wait for a database that is busy or full.
    """
    reported = False
    while True:
        try:
            return write()
        except DATABASE_ERRORS as error:
            lost = connection.connection is None or not connection.is_usable()
            if not (lost or insist) or connection.in_atomic_block or locks.any_held():
                raise
            if not reported:
                logger.warning("Waiting for the database: %s", first_line(error))
            reported = True
            watchdog.show_life()
            connection.close()
            time.sleep(RECONNECT_SECONDS)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300].rstrip(".")

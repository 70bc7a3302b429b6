"""The database's clock. Workers may be on several machines, whose own clocks need not agree."""

from datetime import datetime

from django.db import connection
from django.utils import timezone


def now() -> datetime:
    if connection.vendor == "sqlite":
        return timezone.now()  # there is one machine, and SQLite's own has only milliseconds
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        moment: datetime = cursor.fetchone()[0]
    return moment

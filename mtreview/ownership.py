"""Keeps a data folder to one database, since two sites would remove each other's models."""

import os
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


def claim() -> None:
    """Record in the data folder that it belongs to the database in use."""
    draft = _record().with_suffix(".partial")
    with draft.open("w", encoding="utf-8") as file:
        print(_database(), file=file, flush=True)
        os.fsync(file)
    draft.replace(_record())


def require() -> None:
    """Refuse a data folder that belongs to another database."""
    if _record().exists() and (owner := _record().read_text("utf-8").strip()) != _database():
        raise ImproperlyConfigured(
            f"{settings.DATA_DIR} belongs to the site in {owner}, and this would use "
            f"{_database()}; set DATABASE_URL as that site has it, or MTREVIEW_DATA to another "
            f"folder. If it is the same database under a new name, delete {_record()}"
        )


def _database() -> str:
    """Name the database in use. The host is left out, as each machine may call it otherwise."""
    database = settings.DATABASES["default"]
    if "sqlite" in str(database["ENGINE"]):
        return "SQLite"
    return f"the PostgreSQL database {database['NAME']}".strip()


def _record() -> Path:
    return Path(settings.DATA_DIR, "database")

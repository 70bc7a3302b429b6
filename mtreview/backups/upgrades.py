"""Keeps a backup from before each upgrade's migrations, and removes it a week later."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from mtreview.backups import database, saving
from translation.errors import InputError

# No longer, since the copy still holds what people delete from the site afterwards.
KEPT = timedelta(days=7)


def keep_copy(say: saving.Say) -> None:
    """Back the site up if it has data and migrations to apply.

    The file is named after the first of those, so a start that keeps failing fills no disk.
    """
    pending = database.pending_migrations()
    if not (pending and database.has_data()):
        return
    path = _folder() / f"before-{pending[0]}.zip"
    say(f"Saving the site in {path} before upgrading it. That copy is kept for {KEPT.days} days.")
    try:
        saving.save(path, overwrite=True, say=say, models_required=False)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot write {path}, so nothing was upgraded: {reason}") from error


def remove_expired() -> None:
    for file in _folder().glob("*before-*"):  # with the drafts that a killed upgrade left
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > KEPT.total_seconds():
                file.unlink()


def _folder() -> Path:
    return Path(settings.DATA_DIR, "upgrades")

"""Makes an empty site into the one that a backup holds.

Files are unpacked beside their places and moved there just before the database is committed. Until
then the site has no data, so a restore that was killed can simply be run again.
"""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DataError, IntegrityError, connection
from django.db.models import Model

from mtreview import ownership
from mtreview.backups import archive, database, rows
from mtreview.backups.archive import Manifest
from mtreview.launcher import local_site
from translation.engine.storage.folders import sync
from translation.errors import InputError
from translation.models import Heartbeat, Job, ModelVersion
from translation.models.folders import areas
from translation.versions import retention

_SCRATCH = ".restore.partial"  # one in each area, since each can be a volume of its own


class _Migrate(migrate.Command):
    """Django's own command, since ours would first save what the backup already holds."""

    def migration_progress_callback(self, action: str, *_: Any, **__: Any) -> None:
        # All share one transaction, and PostgreSQL alters no table whose checks are pending.
        if action == "apply_success" and not rows.on_sqlite():
            connection.check_constraints()


def restore(path: Path, say: Callable[[str], None]) -> Manifest:
    with local_site.only_launcher(), ExitStack() as stack:
        _require_unused_database()
        backup, manifest = stack.enter_context(archive.checked(path))
        plan = database.plan_for(manifest.migrations, of=path)
        _require_free_key(backup.read(archive.SECRET_KEY).decode(), manifest)
        say("Unpacking the models and files.")
        stack.enter_context(_scratch_folders())
        moves = [*_unpack_folders(backup, manifest), *_unpack_loose_files(backup)]
        say("Loading the database.")
        with ExitStack() as undo:
            with database.replacement():
                _load(backup, manifest, rows.tables(database.migrate(plan)))
                with database.keeping_last_ids():
                    call_command(_Migrate(), verbosity=0, skip_checks=True)
                _resume(manifest)
                for source, place in moves:
                    _move(source, place, undo)
            undo.pop_all()
        ownership.claim()
    return manifest


def _require_unused_database() -> None:
    if database.has_other_clients():
        raise InputError("the database is in use; stop the site, and any other client, first")
    if database.has_data():
        where = settings.DATA_DIR if rows.on_sqlite() else "the database at DATABASE_URL"
        raise InputError(f"{where} already has a site's data; restore into an empty one")


def _require_free_key(key: str, manifest: Manifest) -> None:
    """Refuse to change a secret key that is in use, since pseudonyms depend on it."""
    if key == settings.SECRET_KEY:
        return
    if os.environ.get("SECRET_KEY"):
        raise InputError("SECRET_KEY is not the backup's; unset it, and the backup's will be used")
    own = {tuple(name.split("/")[:2]) for name in manifest.files}
    present = {(area, path.name) for area, root in areas().items() for path in root.glob("[!.]*/")}
    if present - own - {(area, "lost+found") for area in areas()}:
        raise InputError(
            f"{settings.DATA_DIR} has another site's files; set MTREVIEW_DATA to a new folder"
        )


@contextmanager
def _scratch_folders() -> Iterator[None]:
    folders = [root / _SCRATCH for root in (*areas().values(), Path(settings.DATA_DIR))]
    try:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        yield
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


def _unpack_folders(backup: ZipFile, manifest: Manifest) -> Iterator[tuple[Path, Path]]:
    """Unpack the folders, and yield each with its destination, unless it is there already."""
    unpacked: dict[str, Path] = {}
    for name, member in manifest.files.items():
        area, _, within = name.partition("/")
        file = areas()[area] / _SCRATCH / within
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            file.hardlink_to(unpacked[member])
        except (KeyError, OSError):  # the first of its kind, or a file system without links
            _extract(backup, member, file)
            unpacked[member] = file
    for root in areas().values():
        for folder in sorted((root / _SCRATCH).iterdir()):
            place = root / folder.name
            if not os.path.lexists(place):
                yield folder, place
            elif not _holds(place, folder):
                raise InputError(f"{place} differs from the backup's; move it away first")


def _unpack_loose_files(backup: ZipFile) -> Iterator[tuple[Path, Path]]:
    for name in {archive.SECRET_KEY, *archive.LOOSE_FILES}.intersection(backup.namelist()):
        file = Path(settings.DATA_DIR, _SCRATCH, name)
        file.touch(mode=0o600)
        _extract(backup, name, file)
        yield file, Path(settings.DATA_DIR, name)


def _extract(backup: ZipFile, member: str, file: Path) -> None:
    with backup.open(member) as source, file.open("wb") as copy:
        shutil.copyfileobj(source, copy, 1 << 20)


def _holds(place: Path, folder: Path) -> bool:
    names = [str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()]
    return filecmp.cmpfiles(folder, place, names, shallow=False)[0] == names


def _move(source: Path, place: Path, undo: ExitStack) -> None:
    for entry in (*source.rglob("*"), source):
        sync(entry)
    if place.exists():  # the key that was generated for the empty site
        undo.callback(place.write_bytes, place.read_bytes())
    else:
        undo.callback(place.rename, source)
    source.replace(place)
    sync(place.parent)


def _load(backup: ZipFile, manifest: Manifest, models: dict[str, type[Model]]) -> None:
    name = ""
    try:
        with database.loading(list(models)):
            for name, model in models.items():
                with backup.open(archive.rows_member(name)) as lines:
                    rows.load(model, manifest.tables[name], lines)
            name = "the backup"
    except (DataError, IntegrityError, KeyError, ValueError) as error:
        reason = " ".join(str(error).split())[:300]
        raise InputError(f"{name} has rows that this database cannot take: {reason}") from error


def _resume(manifest: Manifest) -> None:
    """Mark the models that were left out as discarded, and queue unfinished jobs again."""
    retention.discard(ModelVersion.objects.exclude(folder__in=["", *manifest.models]))
    Heartbeat.objects.all().delete()
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED)
    Job.objects.filter(state=Job.State.QUEUED).update(sent_at=None, due_at=None)

"""Writes a backup while the site runs, of this release's database or an earlier one's."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.db.models import FileField
from django.utils import timezone

from mtreview.backups import archive, database, rows
from mtreview.backups.archive import Manifest
from translation.db import locks
from translation.engine.storage import checksums
from translation.errors import DamagedModel, InputError
from translation.models.folders import areas
from translation.versions import pruning, retention

Say = Callable[[str], None]


def save(path: Path, *, overwrite: bool, say: Say, models_required: bool = True) -> Manifest:
    if not database.has_data():
        raise InputError(
            f"there is no site in {settings.DATA_DIR}; set MTREVIEW_DATA, and any DATABASE_URL, "
            "as the site has them"
        )
    with archive.create(path, overwrite=overwrite) as out, locks.exclusive(pruning.LOCK, wait=True):
        say("Saving the database.")
        with rows.snapshot():
            migrations = database.applied_migrations()
            apps = database.models_after(database.plan_for(migrations, of="the database"))
            folders = _named_folders(apps) if database.pending_migrations() else _needed_folders()
            models = folders["models"]
            if models_required:
                damaged = apps.get_model("translation.ModelVersion").objects.exclude(damage="")
                _require_present(models - set(damaged.values_list("folder", flat=True)))
            manifest = Manifest(
                f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC", migrations, sorted(models)
            )
            for name, model in rows.tables(apps).items():
                with out.open(archive.rows_member(name), "w", force_zip64=True) as member:
                    manifest.tables[name] = rows.dump(model, member)
        say("Saving the models and files.")
        for area, names in folders.items():
            manifest.files |= _save_folders(out, area, sorted(names), say)
        out.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
        for name in archive.LOOSE_FILES:
            with suppress(FileNotFoundError):
                out.writestr(name, Path(settings.DATA_DIR, name).read_bytes())
        manifest.save(out)
    return manifest


def _needed_folders() -> dict[str, set[str]]:
    return {**retention.attachments(), "models": retention.needed_models(retention.on_disk())}


def _named_folders(apps: Apps) -> dict[str, set[str]]:
    """List every folder that a row names, for a database too old for the rules of retention."""

    def values(model: str, field: str) -> set[str]:
        return set(apps.get_model(model).objects.values_list(field, flat=True)) - {""}

    files = (
        file
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, FileField)
        for file in values(model._meta.label, field.name)
    )
    return {
        "experiments": values("translation.Experiment", "folder"),
        "uploads": {file.rpartition("/")[0] for file in files} - {""},
        "models": values("translation.ModelVersion", "folder"),
    }


def _require_present(models: set[str]) -> None:
    """Refuse if a model is missing: the data folder, and so the secret key, may be wrong."""
    for folder in (Path(settings.MODELS_DIR, name) for name in sorted(models)):
        if not folder.exists():
            raise InputError(f"the site needs {folder}, which is missing; is MTREVIEW_DATA right?")


def _save_folders(out: ZipFile, area: str, folders: list[str], say: Say) -> dict[str, str]:
    root, files = areas()[area], {}
    members: dict[tuple[int, int], str] = {}
    for folder in (root / name for name in folders):
        try:
            for file in _files(folder):
                name = f"{area}/{file.relative_to(root).as_posix()}"
                with file.open("rb") as source:
                    status = os.fstat(source.fileno())
                    files[name] = members.setdefault((status.st_dev, status.st_ino), name)
                    if files[name] == name:
                        with out.open(name, "w", force_zip64=True) as member:
                            shutil.copyfileobj(source, member, 1 << 20)
            if area == "models":
                checksums.verify(folder)
        except FileNotFoundError as error:
            say(f"Warning: {error.filename} has been deleted.")
        except DamagedModel as error:
            # Volunteers' work is worth saving even so, and a model can be made again.
            say(f"Warning: saved as it is: {error}")
    return files


def _files(folder: Path) -> Iterator[Path]:
    """Yield all files in a folder. Unlike `rglob`, raise if one is missing or unreadable."""
    for entry in sorted(folder.iterdir()):
        yield from _files(entry) if entry.is_dir() else [entry]

"""The backup file: a ZIP archive of rows and files, with a manifest that lists them."""

import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from translation.engine.storage.folders import sync
from translation.errors import InputError
from translation.models.folders import areas

FORMAT = 1
MANIFEST = "backup.json"
SECRET_KEY = "secret-key"
LOOSE_FILES = ("demo-admin-password",)  # in the data folder itself
_DAMAGE = BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, RuntimeError, OSError


@dataclass
class Table:
    columns: list[str]
    rows: int
    last_id: int  # ever given out, which can be more than that of any row that is left


@dataclass
class Manifest:
    made_at: str
    migrations: list[str]  # as "app.name"
    models: list[str]  # the folders that were to be kept
    tables: dict[str, Table] = field(default_factory=dict)
    # By "area/folder/path", the member with its content. Hard links to one file share a member.
    files: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def __str__(self) -> str:
        rows, models = sum(table.rows for table in self.tables.values()), len(self.models)
        return f"{rows:,} rows and {models:,} model{'s' * (models != 1)}"

    def save(self, archive: ZipFile) -> None:
        archive.writestr(MANIFEST, json.dumps(asdict(self), indent=1))


def rows_member(table: str) -> str:
    return f"database/{table}.jsonl"


@contextmanager
def create(path: Path, *, overwrite: bool) -> Iterator[ZipFile]:
    """Open a new backup file, which only its owner can read. It appears if the block ends well."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file; name the file to write")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or pass --overwrite")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            stream.flush()
            os.fsync(stream)
        Path(draft).replace(path)
        sync(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def checked(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Open a backup file, after reading all of it and verifying its checksums."""
    with path.open("rb") as stream:
        try:
            archive = ZipFile(stream)
            manifest = _manifest(archive, path)
            _check_members(archive, manifest)
        except _DAMAGE as error:
            raise InputError(f"{path} is cut off or damaged, or is no mtreview backup") from error
        with archive:
            yield archive, manifest


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    fields = json.loads(archive.read(MANIFEST))
    if fields["format"] > FORMAT:
        raise InputError(
            f"{path} has backup format {fields['format']}, and this version of mtreview reads "
            f"format {FORMAT}; upgrade mtreview"
        )
    tables = {name: Table(**table) for name, table in dict(fields["tables"]).items()}
    return Manifest(**fields | {"tables": tables, "files": dict(fields["files"])})


def _check_members(archive: ZipFile, manifest: Manifest) -> None:
    for name, member in manifest.files.items():
        area, *within = steps = str.split(name, "/")
        stays_inside = area in areas() and len(within) > 1 and {"", ".", ".."}.isdisjoint(steps)
        if not (stays_inside and str.startswith(member, f"{area}/") and "\0" not in name):
            raise ValueError(name)
    for member in (SECRET_KEY, *map(rows_member, manifest.tables), *manifest.files.values()):
        archive.getinfo(member)
    if damaged := archive.testzip():
        raise BadZipFile(damaged)

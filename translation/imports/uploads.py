"""A curator's file, from its preview to the job that imports it or trains on it."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import transaction

from translation.engine.storage.manifest import PHRASE_BASED
from translation.errors import InputError
from translation.formats.corpus import translated_pairs
from translation.formats.document_pairs import Aligned
from translation.formats.entries import Entry, Reading
from translation.imports import importer
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, Upload
from translation.projects import baselines
from translation.versions import registry

PREVIEWED = 20
CHECKED = 200_000  # sentences, which take a page a few seconds to read


class Preview(NamedTuple):
    entries: list[Entry]
    alignment: Aligned | None
    checked: int  # how many sentences were read without a fault
    whole: bool  # whether those are all


@contextmanager
def own_names() -> Iterator[None]:
    """Strip the site's upload folder from error messages, leaving the curator's file names."""
    try:
        yield
    except InputError as error:
        folder = re.escape(str(settings.MEDIA_ROOT))
        raise InputError(re.sub(rf"{folder}/\w+/", "", str(error))) from error


@contextmanager
def _reading(upload: Upload) -> Iterator[Reading]:
    other = Path(upload.translations.path) if upload.translations else None
    with own_names():
        yield Reading(
            upload.file.path, upload.project.langs, other, layout=upload.layout, align=upload.align
        )


def preview(upload: Upload) -> Preview:
    """Read the file as its job will, so that a fault shows before the curator confirms."""
    first, found, checked = list[Entry](), False, 0
    with _reading(upload) as reading:
        aligned_corpus = upload.align and upload.role == Upload.Role.BASELINE
        reading.translated = upload.role in importer.TRANSLATED or aligned_corpus
        systems = importer.SystemNames(upload.system)
        for checked, entry in enumerate(islice(reading, CHECKED + 1), start=1):
            if checked <= PREVIEWED:
                first.append(entry)
            if entry.output and upload.role in importer.OFFERED:
                systems.of(entry)
            found |= bool(entry.target or (entry.output and upload.role == Upload.Role.OUTPUT))
        whole = checked <= CHECKED
        if whole and not found and upload.role in {Upload.Role.OUTPUT, Upload.Role.BASELINE}:
            raise InputError(f"{reading.spec} holds no translations into {reading.langs[1]}")
        return Preview(
            first, reading.alignment if upload.align else None, min(checked, CHECKED), whole
        )


def doubts_table(upload: Upload) -> Iterator[bytes]:
    with _reading(upload) as reading:
        return reading.alignment.doubts_table(reading.langs)


@transaction.atomic
def confirm(upload: Upload) -> None:
    upload.project.lock()
    upload.refresh_from_db(fields=["job"])
    if upload.job is None:
        kind = Job.Kind.TRAIN if upload.role == Upload.Role.BASELINE else Job.Kind.IMPORT
        upload.job = lifecycle.create(upload.project, kind)
        upload.save(update_fields=["job"])


def perform(run: Run) -> str:
    upload = run.job.upload
    with _reading(upload) as reading:
        report = importer.import_files(
            upload.project,
            [reading],
            role=upload.role,
            system=upload.system,
            progress=run.progress,
            last_word=lambda: run.log("The whole file is read."),
        )
    return str(report)


def train(run: Run) -> str:
    from translation.engine.training.train import train  # loads Numba, which only workers need

    upload = run.job.upload
    with _reading(upload) as reading:
        pairs = translated_pairs(reading)
    aligned = f" {reading.alignment}" if upload.align else ""
    name = upload.system or baselines.default_system(run.project, PHRASE_BASED)
    with registry.new_folder(run.project.systems.earliest("pk")) as folder:
        train(pairs, upload.project.langs, folder, progress=run.progress)
        with transaction.atomic():
            version = baselines.install(upload.project, folder, name, on_trial=True)
            run.log(f"Installed as version {version.number} of {version.system.name}.")
            trial = "" if version.promoted_at else " It is adapted and checked before it may serve."
            return run.conclude(f"Trained a baseline on {len(pairs):,} pairs.{aligned}{trial}")


def discard(upload: Upload) -> None:
    """Forget the upload and its files. What it has imported stays."""
    if upload.job and upload.job.state in Job.ACTIVE:
        lifecycle.cancel(upload.job)
    for file in filter(None, (upload.file, upload.translations)):
        remove(Path(file.path))
    upload.delete()


def remove(file: Path) -> None:
    """Delete an uploaded file, with the folder that it has to itself."""
    shutil.rmtree(file.parent, ignore_errors=True)

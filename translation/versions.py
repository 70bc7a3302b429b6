"""Model versions: recording them, promoting one, and noting which the decoder serves."""

import shutil
import uuid
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from translation import jobs
from translation.engine.errors import InputError
from translation.engine.manifest import read_manifest
from translation.models import Job, ModelVersion, System


def promoted(system: System) -> ModelVersion | None:
    """The version that serves, or that will as soon as a worker has tried it."""
    return system.versions.exclude(promoted_at=None).order_by("promoted_at", "number").last()


def no_model(system: System) -> str:
    return (
        f"Project {system.project.slug} has no model. Make one with `mtreview train`, "
        "and add it with `mtreview install_model`."
    )


def new_folder(system: System) -> Path:
    """A name that no model has had, since the decoder remembers models by name."""
    return Path(settings.MODELS_DIR, f"{system.project.slug}-{uuid.uuid4().hex[:12]}")


@transaction.atomic
def record(system: System, folder: Path, **fields: Any) -> ModelVersion:
    manifest = read_manifest(folder)
    system.lock()
    return system.versions.create(
        number=(system.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        folder=folder.name,
        format=manifest.format,
        trained_on=manifest.trained_on,
        **fields,
    )


@transaction.atomic
def promote(version: ModelVersion) -> None:
    """Have this version serve, and translate again what nobody has seen."""
    version.system.lock()
    version.promoted_at = timezone.now()
    version.save(update_fields=["promoted_at"])
    jobs.request(version.system, Job.Kind.TRANSLATE)


@transaction.atomic
def mark_serving(system: System, version: ModelVersion | None) -> None:
    system.lock()
    system.versions.filter(serving=True).update(serving=False)
    if version:
        system.versions.filter(pk=version.pk).update(serving=True)


def install_baseline(system: System, model: Path) -> ModelVersion:
    """Start the system afresh from a trained model, copied in if it lies elsewhere."""
    langs = read_manifest(model).langs
    if langs != system.project.langs:
        raise InputError(
            f"{model} translates {'-'.join(langs)}, "
            f"but project {system.project.slug} is {'-'.join(system.project.langs)}"
        )
    if model.resolve().parent != Path(settings.MODELS_DIR).resolve():
        model = shutil.copytree(model, new_folder(system))
    with transaction.atomic():
        version = record(system, model.resolve(), verdict=ModelVersion.Verdict.BASELINE)
        promote(version)
    return version

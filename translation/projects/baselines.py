"""Gives a system its baseline: the model that all its later versions are adapted from."""

import filecmp
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from translation.engine.storage import folders
from translation.engine.storage.checksums import verify
from translation.engine.storage.manifest import read_manifest
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, System
from translation.projects import curation
from translation.versions import registry


def install(
    project: Project, model: Path, system_name: str | None = None, *, on_trial: bool = False
) -> ModelVersion:
    """Give a system a trained model as its baseline, copied in if it lies elsewhere.

    A system of that name is made if there is none. The name can be left out where there is one.
    It keeps the corrections that it has learned. If it has any, a baseline that is `on_trial`
    serves only once a periodic run has adapted it and found it no worse.
    """
    langs = read_manifest(model).langs
    if langs != project.langs:
        raise InputError(
            f"{model} translates {'-'.join(langs)}, "
            f"but project {project.slug} is {'-'.join(project.langs)}"
        )
    verify(model)
    system = _system(project, system_name)
    with registry.new_folder(system) as copy:
        if model.resolve().parent != Path(settings.MODELS_DIR).resolve():
            model = _copy_in(model, copy, langs)
        with transaction.atomic():
            project.lock()
            if system.pk is None:
                system.save()
            system.lock()
            promoted, current = registry.promoted(system), registry.current(system)
            version = registry.record(
                system,
                model.resolve(),
                verdict=ModelVersion.Verdict.BASELINE,
                dormant=list(registry.cleared(promoted)) if promoted else [],
            )
            taught = current and current.corrections and not current.origin.damage
            if not taught:
                registry.make_current(version)
            if not (taught and on_trial):
                registry.promote(version)
            if taught:
                lifecycle.request(system, Job.Kind.RETRAIN)
            if project.order == Project.Order.LEARNING:
                lifecycle.request(project, Job.Kind.ORDER)
    return version


def of_pair(langs: tuple[str, str]) -> ModelVersion | None:
    """Find the baseline in use for a language pair that was trained on the most text.

    Never a model that was adapted before it was installed, since that holds a domain's text.
    """
    systems = System.objects.filter(pk__in=_installed(langs).values("system"))
    origins = [promoted.origin.pk for each in systems if (promoted := registry.promoted(each))]
    in_use = _installed(langs).filter(pk__in=origins, damage="").order_by("-pk")
    general = (version for version in in_use if "recipe" not in version.trained_on)
    return max(general, key=lambda version: version.trained_on.get("pairs", 0), default=None)


def share(project: Project, system_name: str | None = None) -> ModelVersion:
    """Start a system afresh from its language pair's baseline. It uses the very same folder."""
    if (baseline := of_pair(project.langs)) is None:
        raise InputError(f"No project has a baseline for {'-'.join(project.langs)} yet.")
    return install(project, baseline.path, system_name)


def _installed(langs: tuple[str, str]) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(
        verdict=ModelVersion.Verdict.BASELINE,
        outside=False,
        system__project__source_code=langs[0],
        system__project__target_code=langs[1],
    )


def _copy_in(model: Path, destination: Path, langs: tuple[str, str]) -> Path:
    """Copy a model in. A file that the site has already is hard-linked, which saves memory.

    Never a link to the original, which its owner could change under a running decoder.
    """
    others = {version.path for version in _installed(langs).exclude(folder="")}

    def store(original: str, copy: str) -> None:
        for twin in (folder / Path(original).relative_to(model) for folder in others):
            with suppress(OSError):
                if filecmp.cmp(original, twin, shallow=False):
                    Path(copy).hardlink_to(twin)
                    return
        shutil.copyfile(original, copy)

    with folders.new_folder(destination) as scratch:
        shutil.copytree(model, scratch, copy_function=store, dirs_exist_ok=True)
    return destination


def _system(project: Project, name: str | None) -> System:
    systems = {each.name: each for each in project.systems.all() if each.backend.takes_baseline}
    if name is None:
        if len(systems) > 1:
            found = f"project {project.slug} has the systems {', '.join(systems)}"
            raise InputError(f"{found}; name one with --system")
        if systems:
            return next(iter(systems.values()))
        name = curation.SYSTEM_NAME
    if not 0 < len(name.strip()) <= System.NAME_LENGTH:
        raise InputError(f"a system's name has 1 to {System.NAME_LENGTH} characters")
    if name.strip() not in systems and project.systems.filter(name=name.strip()).exists():
        raise InputError(f"{name} is an imported or outside system; choose another name")
    return systems.get(name.strip()) or System(project=project, name=name.strip())

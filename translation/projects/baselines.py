"""Gives a system its baseline: the model that all its later versions are adapted from."""

import filecmp
import shutil
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from translation.engine.registry import ENGINES
from translation.engine.storage import folders
from translation.engine.storage.checksums import verify
from translation.engine.storage.manifest import Manifest, read_manifest
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, System
from translation.models.systems import system_kinds
from translation.versions import registry

_SIZES = "weights", "pairs"  # of a neural model, and of a phrase-based one's corpus


def install(
    project: Project, model: Path, system_name: str | None = None, *, on_trial: bool = False
) -> ModelVersion:
    """Give a system a trained model as its baseline, copied in if it lies elsewhere.

    A system of that name is made if there is none. The name can be left out where there is one.
    It keeps the corrections that it has learned. If it has any, a baseline that is `on_trial`
    serves only once a periodic run has adapted it and found it no worse.
    """
    manifest = read_manifest(model)
    langs, engine = manifest.langs, manifest.engine
    ENGINES[engine].require()
    if langs != project.langs:
        raise InputError(
            f"{model} translates {'-'.join(langs)}, "
            f"but project {project.slug} is {'-'.join(project.langs)}"
        )
    verify(model)
    system = _system(project, system_name, engine)
    with registry.new_folder(system) as copy:
        if model.resolve().parent != Path(settings.MODELS_DIR).resolve():
            model = _copy_in(model, copy)
        _link_twins(model)
        with transaction.atomic():
            project.lock()
            if system.pk is None:
                system.save()
            system.lock()
            _describe(system, manifest)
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


def of_pair(langs: tuple[str, str], engine: str = "") -> ModelVersion | None:
    """Find a language pair's best baseline in use: the largest neural one, or that of most text.

    Never a model that was adapted before it was installed, since that holds a domain's text.
    """
    installed = _installed().filter(
        system__project__source_code=langs[0], system__project__target_code=langs[1]
    )
    if engine:
        installed = installed.filter(system__kind__in=system_kinds(engine=engine))
    systems = System.objects.filter(pk__in=installed.values("system"))
    origins = [promoted.origin.pk for each in systems if (promoted := registry.promoted(each))]
    in_use = installed.filter(pk__in=origins, damage="").order_by("-pk")
    general = (version for version in in_use if "recipe" not in version.trained_on)
    return max(general, key=lambda v: [v.trained_on.get(size, 0) for size in _SIZES], default=None)


def share(project: Project, system_name: str | None = None) -> ModelVersion:
    """Start a system afresh from its language pair's baseline. It uses the very same folder."""
    own = registry.own_systems().filter(project=project)
    system = (own.filter(name=system_name.strip()) if system_name else own).first()
    if (baseline := of_pair(project.langs, system.backend.engine if system else "")) is None:
        raise InputError(f"No project has a baseline for {'-'.join(project.langs)} yet.")
    return install(project, baseline.path, system_name)


def default_system(project: Project, engine: str) -> str:
    """Name the first system that can take a model of this engine, or else a new one."""
    if fitting := _fitting(project, engine):
        return next(iter(fitting))
    taken = set(project.systems.values_list("name", flat=True))
    names = chain([engine], (f"{engine} {n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def _describe(system: System, manifest: Manifest) -> None:
    """Give a system the kind of its baseline's engine, and the name of a pretrained one."""
    if system.backend.engine != (engine := manifest.engine):
        if system.name == system.kind and not system.project.systems.filter(name=engine).exists():
            system.name = engine  # a project's first system is named after its kind
        system.kind, system.recipe = engine, "auto"
    system.model_name = manifest.trained_on.get("pretrained", "")[:200]
    system.save(update_fields=["name", "kind", "recipe", "model_name"])


def _installed() -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(verdict=ModelVersion.Verdict.BASELINE, outside=False)


def _copy_in(model: Path, destination: Path) -> Path:
    """Copy a model in, never linking to the original, which could change under the decoder."""
    with folders.new_folder(destination) as scratch:
        shutil.copytree(model, scratch, copy_function=shutil.copyfile, dirs_exist_ok=True)
    return destination


def _link_twins(model: Path) -> None:
    """Replace each file that the site has already by a hard link, which saves disk and memory."""
    others = {version.path for version in _installed().exclude(folder="")}
    for file in [] if model in others else [path for path in model.rglob("*") if path.is_file()]:
        for twin in (folder / file.relative_to(model) for folder in others):
            with suppress(OSError):
                if not file.samefile(twin) and filecmp.cmp(file, twin, shallow=False):
                    (link := file.with_name(f".{file.name}")).hardlink_to(twin)
                    link.replace(file)
                    break


def _fitting(project: Project, engine: str) -> dict[str, System]:
    """Find the systems that have this engine, and those that have no model to say otherwise."""

    def fits(system: System) -> bool:
        undecided = system.kind in ENGINES and not (system.model_name or system.versions.exists())
        return system.backend.engine == engine or undecided

    return {each.name: each for each in project.systems.order_by("pk") if fits(each)}


def _system(project: Project, name: str | None, engine: str) -> System:
    systems = _fitting(project, engine)
    if name is None and len(systems) > 1:
        found = f"project {project.slug} has the systems {', '.join(systems)}"
        raise InputError(f"{found}; name one with --system")
    name = default_system(project, engine) if name is None else name.strip()
    if not 0 < len(name) <= System.NAME_LENGTH:
        raise InputError(f"a system's name has 1 to {System.NAME_LENGTH} characters")
    if name not in systems and (other := project.systems.filter(name=name).first()):
        own = other.backend.engine
        kind = (
            f"a {own} system, and the model is {engine}" if own else "an imported or outside system"
        )
        raise InputError(f"{name} is {kind}; choose another name")
    return systems.get(name) or System(project=project, name=name)

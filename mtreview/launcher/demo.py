"""Sets up a project from files. Doing it again adds only what is new."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from django.conf import settings
from django.db import transaction

from feedback.models import Round, Volunteer
from mtreview.launcher.supervisor import Supervisor
from translation.engine.neural.requirements import require_installed
from translation.engine.storage.manifest import NEURAL, PHRASE_BASED
from translation.errors import InputError
from translation.formats import corpus
from translation.formats.entries import read_entries
from translation.imports.importer import import_entries
from translation.languages import Language
from translation.models import ModelVersion, Project
from translation.projects import baselines, changes, curation
from translation.training.held_out import ONE_IN

ADMIN = "admin"
TEXT = Path(__file__).parents[1] / "demo_text"


@dataclass(frozen=True)
class Material:
    slug: str
    langs: tuple[str, str]
    corpora: Sequence[str]
    sentences: str
    model: str = ""  # a pretrained one. With corpora too, volunteers compare two systems
    held_out: str | None = None
    documents: Path | None = None
    name: str = ""
    description: str = ""
    audience: str = Project.Audience.MEMBERS  # translating gives the corpus back


BUNDLED = Material(
    slug="demo",
    langs=("fi", "en"),
    corpora=[str(TEXT / "baseline")],
    sentences=str(TEXT / "news.fi"),
    held_out=str(TEXT / "heldout"),
    name="Finnish news",
    description="A small system that has read everyday and parliamentary text, but no news. "
    "All of the text is model-written.",
    audience=Project.Audience.ACCOUNTS,
)


def set_up(material: Material, children: Supervisor, say: Callable[[str], None]) -> None:
    """Read the files, make the baselines, and only then store the project, all or nothing."""
    langs = material.langs
    sentences = read_entries(material.sentences, langs, material.documents)
    project = curation.prepare_project(
        material.slug,
        langs,
        name=material.name or f"Sentences from {Path(material.sentences).name[:80]}",
        description=material.description,
        retrain_after=min(Round.SIZES),  # so that one round shows the whole loop
        translates_for=material.audience,
        goal=max(1, min(len(sentences), Project.goal.field.default)),
    )
    held_out = read_entries(material.held_out, langs, translated=True) if material.held_out else []
    made = {PHRASE_BASED: _trained(material, children, say)} if material.corpora else {}
    made |= {NEURAL: _pretrained(material, children, say)} if material.model else {}
    with transaction.atomic():
        curation.save_project(project)
        changes.lock_alone([project.pk])
        import_entries(project, held_out, role="held_out")
        report = import_entries(project, sentences)
        had = ModelVersion.objects.filter(system__project=project)
        new = {engine: own for engine, own in made.items() if not had.filter(folder=own.name)}
        for engine, baseline in new.items():
            baselines.install(project, baseline, baselines.default_system(project, engine))
        if (new or report.added) and material != BUNDLED and project.slug == BUNDLED.slug:
            project.translates_for = material.audience  # it was open for the bundled text's sake
            project.save(update_fields=["translates_for"])
    if report.added:
        say(f"Project {project.slug}: {report}")
    if not project.sentences.filter(held_out=True).exists():
        say(f"Without --held-out, one sentence in {ONE_IN} is kept for checking new models.")


def _pretrained(material: Material, children: Supervisor, say: Callable[[str], None]) -> Path:
    """Import a model unless that is done. Its folder is named after it, so no network is needed."""
    require_installed()
    pair, given = "-".join(material.langs), Path(material.model)
    files = sorted(given.resolve().iterdir()) if given.is_dir() else []
    identity = [(str(file), file.stat().st_mtime_ns) for file in files] or material.model
    folder = Path(settings.MODELS_DIR, f"{pair}-{sha256(repr(identity).encode()).hexdigest()[:12]}")
    if not folder.exists():
        say(f"Importing {material.model}. Later starts skip this.")
        arguments = f"--langs={pair}", f"--out={folder}", "--", material.model
        try:
            children.run("importing the model", "mtreview", "import_model", *arguments)
        except InputError as error:
            raise InputError(f"{error}; name another with --model, or give a --corpus") from error
    return folder


def _trained(material: Material, children: Supervisor, say: Callable[[str], None]) -> Path:
    """Train a baseline unless it exists. Its folder is named after the corpus's content."""
    pair = "-".join(material.langs)
    name = f"{pair}-{corpus.fingerprint(material.corpora, material.langs)}"
    folder = Path(settings.MODELS_DIR, name)
    if not folder.exists():
        source, target = (Language(code).name for code in material.langs)
        say(f"Training a model from {source} to {target}. Later starts skip this.")
        corpora = [f"--corpus={spec}" for spec in material.corpora]
        children.run(
            "training", "mtreview", "train", f"--langs={pair}", f"--out={folder}", *corpora
        )
    return folder


def admin_password() -> str | None:
    """Make the admin account if there is none, and return its password until that is changed."""
    path = Path(settings.DATA_DIR, "demo-admin-password")
    admins = Volunteer.objects.filter(is_superuser=True)
    if not admins.exists() and not Volunteer.objects.filter(username=ADMIN).exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(8))
        Volunteer.objects.create_superuser(ADMIN, password=path.read_text(), trusted=True)
    admin = admins.filter(username=ADMIN).first()
    if admin and path.exists() and admin.check_password(password := path.read_text()):
        return password
    return None

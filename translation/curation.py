"""Making projects, and changing sentences in ways that keep their translations in step."""

import hashlib

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from translation import jobs, versions
from translation.engine.errors import InputError
from translation.models import Job, Project, Sentence, Translation

SYSTEM_NAME = "phrase-based"


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def find_project(slug: str) -> Project:
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        known = ", ".join(Project.objects.values_list("slug", flat=True))
        hint = f"the projects are {known}" if known else "the site has none (see MTREVIEW_DATA)"
        raise InputError(f"there is no project {slug}; {hint}")
    return project


def prepare_project(slug: str, langs: tuple[str, str], **settings: object) -> Project:
    """The project with this slug, which must be for these languages, or an unsaved new one."""
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        fields = {"name": slug, "source_code": langs[0], "target_code": langs[1], **settings}
        project = Project(slug=slug, **fields)
        try:
            project.full_clean()
        except ValidationError as error:
            raise InputError(f"cannot make project {slug!r}: {error.messages[0]}") from error
    elif project.langs != langs:
        raise InputError(f"project {slug} is {'-'.join(project.langs)}, not {'-'.join(langs)}")
    return project


@transaction.atomic
def save_project(project: Project) -> None:
    """Save it, with a system to translate for it if it is new."""
    project.save()
    if not project.systems.exists():
        project.systems.create(name=SYSTEM_NAME)


def request_translations(project: Project) -> None:
    for system in project.systems.order_by("pk"):
        jobs.request(system, Job.Kind.TRANSLATE)


@transaction.atomic
def set_status(sentences: QuerySet[Sentence], status: Sentence.Status, reason: str = "") -> int:
    """Take sentences out of the pool, the training data and the exports, or put them back."""
    # Fixed first, because the query may select by the very status that is about to change.
    ids = list(sentences.values_list("pk", flat=True))
    active = status == Sentence.Status.ACTIVE
    projects = list(Project.objects.filter(pk__in=sentences.values("project")))
    for start in range(0, len(ids), 500):
        batch = ids[start : start + 500]
        Sentence.objects.filter(pk__in=batch).update(status=status, status_reason=reason)
        Translation.objects.filter(sentence__in=batch).update(in_pool=active)
    for project in projects:
        versions.request_updates(project)
        if active:
            request_translations(project)
    return len(ids)


@transaction.atomic
def save_sentence(sentence: Sentence) -> None:
    """Save a new sentence, or a reworded one that nobody has seen, and have it translated."""
    sentence.digest = digest(sentence.text)
    sentence.save()
    sentence.translations.all().delete()
    request_translations(sentence.project)

"""Makes projects, and changes sentences in ways that keep their translations in step."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, ProtectedError, Q, QuerySet

from translation.analysis import sentence_filters
from translation.db.bulk import batched
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job, Project, Sentence, System, Translation
from translation.models.systems import system_kinds
from translation.projects import changes

SYSTEM_NAME = "phrase-based"
DUPLICATE = "The project already has this sentence."
# Why a sentence has its status.
OVERFLAGGED = "Several volunteers flagged it."
RESTORED = "Restored by a curator, despite its flags."
_REWORDED = "Reworded as sentence"
SEEN = Exists(Translation.objects.filter(sentence=OuterRef("pk"), seen=True))  # of a sentence
_REPLACED = Exists(Sentence.objects.filter(replaces=OuterRef("pk")))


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
    """Find the project with this slug and check its languages, or make an unsaved new one."""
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
    """Save a project, and give it a system if it has none."""
    project.save()
    if not project.systems.exists():
        project.systems.create(name=SYSTEM_NAME)


@contextmanager
def kept_unless_failing(project: Project) -> Iterator[None]:
    """Save a new project, and delete it again if the block fails."""
    if project.pk:
        yield
        return
    save_project(project)
    try:
        yield
    except BaseException:
        project.delete()
        raise


def for_volunteers(project: Project) -> QuerySet[Sentence]:
    """Find the sentences that volunteers may get: those that are active and not held out."""
    return project.sentences.filter(status=Sentence.Status.ACTIVE, held_out=False)


def request_translations(project: Project) -> None:
    for system in project.systems.order_by("pk"):
        if system.backend.translates_new_text or system.versions.exists():
            lifecycle.request(system, Job.Kind.TRANSLATE)


def request_order(project: Project) -> None:
    ranked = project.sentences.filter(rank__isnull=False)
    if project.order == Project.Order.LEARNING or ranked.exists():
        lifecycle.request(project, Job.Kind.ORDER)


def retire(sentences: QuerySet[Sentence]) -> int:
    return set_status(sentences, Sentence.Status.RETIRED, "Retired by a curator.")


def restore(sentences: QuerySet[Sentence]) -> int:
    """Make sentences active again. One that flags had retired is then immune to flags."""
    with changes.changing(_projects(sentences)):
        flagged = _ids(sentences.filter(status_reason=OVERFLAGGED))
        restored = set_status(sentences, Sentence.Status.ACTIVE)
        for batch in _batches(flagged):
            batch.filter(status=Sentence.Status.ACTIVE).update(status_reason=RESTORED)
    return restored


def set_status(sentences: QuerySet[Sentence], status: Sentence.Status, reason: str = "") -> int:
    """Take sentences out of the pool, the training data and the exports, or put them back.

    A sentence that comes back takes the place of its other wordings.
    """
    projects = _projects(sentences)
    with changes.changing(projects):
        # Fixed first, because the query may select by the very status that is about to change.
        ids = _ids(sentences)
        for batch in _batches(ids):
            _write_status(batch, status, reason)
        if status == Sentence.Status.ACTIVE:
            for batch in _batches(ids[::-1]):
                for pk in _ids(batch.filter(_REPLACED | Q(replaces__isnull=False)))[::-1]:
                    _supersede(pk)
            for project in Project.objects.filter(pk__in=projects).order_by("pk"):
                request_translations(project)
    return len(ids)


def save_sentence(sentence: Sentence) -> None:
    """Save a new or reworded sentence, and have it translated.

    Ratings, references and imported output are of the text as it was. So rewording a sentence that
    has any retires it with them, and `sentence` becomes another one in its place.
    """
    sentence.digest, sentence.words = digest(sentence.text), sentence_filters.length(sentence.text)
    with changes.changing([sentence.project_id]):
        old = Sentence.objects.filter(pk=sentence.pk or 0).first()
        twin = sentence.project.sentences.filter(digest=sentence.digest).first()
        if twin and twin.pk not in wordings(sentence.pk):
            raise InputError(DUPLICATE)
        if twin:
            sentence.pk = twin.pk
            restore(Sentence.objects.filter(pk=twin.pk))
        elif old and _has_work(old):
            sentence.pk, sentence.replaces, sentence.rank = None, old, None
            sentence.status, sentence.status_reason = Sentence.Status.ACTIVE, ""
            sentence.save(force_insert=True)
            _supersede(sentence.pk)
        elif old:
            sentence.save(update_fields=["text", "digest", "words"])
            old.translations.all().delete()
            if old.status_reason.startswith(_REWORDED):
                restore(Sentence.objects.filter(pk=old.pk))
        else:
            sentence.save()
        request_translations(sentence.project)


def delete_sentences(sentences: QuerySet[Sentence]) -> None:
    """Delete sentences that have no review. The models unlearn what was imported with them."""
    with changes.changing(_projects(sentences)):
        for batch in _batches(_ids(sentences)):
            for pk in _ids(batch.filter(_REPLACED)):
                _keep_wordings_together(Sentence.objects.get(pk=pk))
            try:
                batch.delete()
            except ProtectedError as error:
                message = "A volunteer has just been given it. Retire it instead."
                raise InputError(message) from error


def wordings(sentence_id: int | None) -> set[int]:
    """Collect the ids of a sentence and of all its earlier and later wordings."""
    found: set[int] = set()
    new = {sentence_id} if sentence_id else set()
    while new:
        found |= new
        linked = Sentence.objects.filter(Q(pk__in=new) | Q(replaces__in=new))
        new = {pk for pair in linked.values_list("pk", "replaces") for pk in pair if pk} - found
    return found


def _has_work(sentence: Sentence) -> bool:
    imported = Q(system__kind__in=system_kinds(translates_new_text=False))
    lasting = sentence.translations.filter(Q(seen=True) | imported)
    return lasting.exists() or sentence.references.exists()


def _supersede(sentence_id: int) -> None:
    """Retire the other wordings of a sentence that is active, so that flags bring none back."""
    if Sentence.objects.filter(pk=sentence_id, status=Sentence.Status.ACTIVE).exists():
        others = Sentence.objects.filter(pk__in=wordings(sentence_id) - {sentence_id})
        _write_status(others, Sentence.Status.RETIRED, f"{_REWORDED} {sentence_id}.")


def _keep_wordings_together(deleted: Sentence) -> None:
    first, *rest = _ids(Sentence.objects.filter(replaces=deleted))
    Sentence.objects.filter(pk=first).update(replaces=deleted.replaces_id)
    Sentence.objects.filter(pk__in=rest).update(replaces=first)


def _write_status(sentences: QuerySet[Sentence], status: Sentence.Status, reason: str) -> None:
    sentences.update(status=status, status_reason=reason)
    translations = Translation.objects.filter(sentence__in=sentences)
    if status == Sentence.Status.ACTIVE:
        imported = System.objects.filter(kind__in=system_kinds(translates_new_text=False))
        offered = translations.exclude(system__in=imported.filter(paused=True))
        offered.exclude(second_round__stopped=True).update(in_pool=True)
    else:
        translations.update(in_pool=False)


def _projects(sentences: QuerySet[Sentence]) -> set[int]:
    return set(sentences.order_by().values_list("project", flat=True).distinct())


def _ids(sentences: QuerySet[Sentence]) -> list[int]:
    return sorted(sentences.values_list("pk", flat=True))


def _batches(ids: list[int]) -> Iterator[QuerySet[Sentence]]:
    return (Sentence.objects.filter(pk__in=batch) for batch in batched(ids, 500))

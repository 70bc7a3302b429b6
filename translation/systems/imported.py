"""The kind of system whose output came from a file, and can be paused, replaced and deleted.

What nobody has seen simply goes. What someone has seen stays as it is, with its reviews, under a
*withdrawn* system: one that volunteers no longer get, and whose ratings count for no other.
"""

from collections.abc import Collection, Sequence
from itertools import count

from django.db.models import Exists, OuterRef, Q, QuerySet

from translation.db import clock
from translation.errors import InputError
from translation.formats.entries import MAX_SYSTEM_CHARACTERS
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, Reference, Sentence, System, Translation
from translation.models.imports import UnsettledImport
from translation.projects import changes
from translation.systems import raw_output
from translation.systems.base import Backend, reconsider
from translation.systems.forms import SystemForm
from translation.versions import registry

KIND = "imported"
IMPORT_UNDER_WAY = "An import into the project is under way. Try again when it is done."


class PauseForm(SystemForm):
    own = "label", "paused"


class Imported(Backend):
    label, form = "Imported output", PauseForm
    translates_new_text = learns_beside_others = False  # a comparison is of output as it came
    deletable = True

    def credited(self, version: ModelVersion) -> ModelVersion | None:
        return version if version.baseline_id else None

    def raw_rows(self, digests: Sequence[str]) -> list[tuple[str, str]]:
        rows = raw_output.of_translations(self.system, digests)
        if self.system.rivals().filter(kind=KIND).exists():
            return rows  # output that came with a reference names no system, and could be either's
        sentences = self.system.project.sentences.filter(digest__in=digests)
        references = Reference.objects.filter(sentence__in=sentences).exclude(output="")
        return [*references.order_by("-pk").values_list("sentence__digest", "output"), *rows]

    def state(self) -> str:
        if self.system.withdrawn:
            return "Replaced or deleted. Only what volunteers saw is kept, with their reviews."
        return "Paused." if self.system.paused else "-"

    def saved(self, changed: Collection[str]) -> None:
        if "paused" in changed and self.system.paused:
            self.system.translations.update(in_pool=False)
        elif "paused" in changed:
            offer(self.system.translations.all())

    def delete(self) -> None:
        """Remove the system, or withdraw it if volunteers have seen any of its output."""
        system = self.system
        with changes.changing([system.project_id]):
            if UnsettledImport.objects.filter(project=system.project_id).exists():
                raise InputError(IMPORT_UNDER_WAY)
            row = System.objects.filter(pk=system.pk, withdrawn=False)
            if not row.exists():
                return
            Translation.objects.filter(system=system, seen=False).only("pk").delete()
            if seen(system).exists():
                system.translations.update(in_pool=False)
                active = system.jobs.filter(state__in=Job.ACTIVE)
                active.update(state=Job.State.CANCELLED, finished_at=clock.now())
                row.update(name=_free_name(system), paused=True, withdrawn=True)
            else:
                row.delete()
            reconsider(system.project)


def named(project: Project, name: str) -> System:
    """Find or make the system for a file's output, which never passes for another kind's."""
    if len(name) > MAX_SYSTEM_CHARACTERS:
        raise InputError(f"a system's name can have at most {MAX_SYSTEM_CHARACTERS} characters")
    if project.systems.filter(name=name).exclude(kind=KIND).exists():
        name += " (imported)"
    return project.systems.get_or_create(name=name, defaults={"kind": KIND})[0]


def drop_unused(project: Project) -> None:
    unused = ~Exists(Translation.objects.filter(system=OuterRef("pk")))
    project.systems.filter(unused, kind=KIND, withdrawn=False).delete()


def offer(translations: QuerySet[Translation]) -> None:
    """Put translations into the pool, unless their sentence or system is not for volunteers."""
    claimed = Translation.objects.filter(sentence=OuterRef("sentence"), claims__gt=0)
    translations.filter(
        in_pool=False,
        system__paused=False,
        sentence__status=Sentence.Status.ACTIVE,
        sentence__held_out=False,
    ).update(in_pool=True, covered=Exists(claimed))


def withdraw(system: System, sentences: QuerySet[Sentence]) -> None:
    """Remove these sentences' output to make room for new. The caller has locked the project."""
    old = Translation.objects.filter(system=system, sentence__in=sentences)
    old.filter(seen=False).only("pk").delete()
    if old.exists():
        old.update(system=_keeper(system, sentences), in_pool=False)
    if (current := registry.current(system)) and current.corrections:
        lifecycle.request(system, Job.Kind.RETRAIN)  # its rules were learnt from the old output


def seen(system: System) -> QuerySet[Translation]:
    """Find the system's translations that volunteers have seen, also under a withdrawn name."""
    own = Q(system=system) | Q(version__in=system.versions.all())
    return Translation.objects.filter(own, project=system.project_id, seen=True)


def _keeper(system: System, sentences: QuerySet[Sentence]) -> System:
    """Find or make a withdrawn system of this one's name that can take these sentences' output."""
    taken = Translation.objects.filter(system=OuterRef("pk"), sentence__in=sentences)
    earlier = system.project.systems.filter(withdrawn=True, name__startswith=_stem(system))
    return earlier.filter(~Exists(taken)).order_by("pk").last() or system.project.systems.create(
        name=_free_name(system), kind=KIND, paused=True, withdrawn=True
    )


def _free_name(system: System) -> str:
    taken = set(system.project.systems.values_list("name", flat=True))
    names = (f"{_stem(system)}{f' {n}' * (n > 1)})" for n in count(1))
    return next(name for name in names if name not in taken)


def _stem(system: System) -> str:
    return f"{system.name[: System.NAME_LENGTH - len(' (withdrawn 9999)')]} (withdrawn"

"""Holds back the references and output that an import brings for existing sentences.

Those sentences cannot be hidden, so the rows wait in a table until the import is settled.
"""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from translation.db import bulk
from translation.db.bulk import batched
from translation.models import Addition, Project, Reference, Sentence, Translation
from translation.systems import imported

REFERENCE = "sentence", "text", "digest", "output"
OUTPUT = "sentence", "system", "text"
ReferenceRow = tuple[int, str, str, str]
OutputRow = tuple[int, int, str]


def hold_references(project: Project, rows: Sequence[ReferenceRow], is_correction: bool) -> int:
    """Store references to be added once the import commits, and return how many are new."""
    stored = Reference.objects.filter(
        sentence__in={row[0] for row in rows}, is_correction=is_correction
    )
    known = set(stored.values_list("sentence", "digest"))
    new = [row for row in rows if (row[0], row[2]) not in known]
    return bulk.insert(Addition, REFERENCE, new, project=project.pk, is_correction=is_correction)


def hold_outputs(project: Project, rows: Sequence[OutputRow]) -> None:
    """Store outputs to be added once the import commits: the first for a sentence and system."""
    marked = [(*row, f"system {row[1]}") for row in rows]
    bulk.insert(Addition, (*OUTPUT, "digest"), marked, project=project.pk)


def new_outputs(waiting: QuerySet[Addition]) -> QuerySet[Addition]:
    return waiting.exclude(system=None).filter(~Exists(_stored()))


def replacements(waiting: QuerySet[Addition]) -> QuerySet[Addition]:
    """Return the outputs that differ from what their system has for the sentence."""
    other = _stored().exclude(text=OuterRef("text")).exclude(draft=OuterRef("text"))
    return waiting.filter(Exists(other))


def _stored() -> QuerySet[Translation]:
    same = {"sentence": OuterRef("sentence"), "system": OuterRef("system")}
    return Translation.objects.filter(**same, second_round=None)


def make_room(project: Project, waiting: QuerySet[Addition]) -> None:
    """Withdraw the output that these replace, just before they are added."""
    for system in project.systems.filter(pk__in=replacements(waiting).values("system")):
        ids = list(replacements(waiting).filter(system=system).values_list("sentence", flat=True))
        for batch in batched(ids):
            imported.withdraw(system, Sentence.objects.filter(pk__in=batch))


def add(project: Project, waiting: QuerySet[Addition]) -> None:
    waiting = waiting.order_by("pk")
    references, outputs = waiting.filter(system=None), waiting.exclude(system=None)
    bulk.insert(
        Reference,
        (*REFERENCE, "is_correction"),
        list(references.values_list(*REFERENCE, "is_correction")),
    )
    if rows := list(new_outputs(waiting).values_list(*OUTPUT)):
        bulk.insert(Translation, OUTPUT, rows, project=project.pk, in_pool=False)
        added = Translation.objects.filter(
            sentence__in=outputs.values("sentence"),
            system__in={row[1] for row in rows},
            second_round=None,
        )
        imported.offer(added)

"""Adding sentences to a project: all or nothing, and nothing twice."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from translation import curation, versions
from translation.formats.entries import Entry
from translation.models import Project, Reference, Sentence

BATCH = 900  # old SQLite takes 999 parameters in a query


@dataclass(frozen=True)
class Report:
    added: int
    repeated: int

    def __str__(self) -> str:
        text = f"Added {self.added:,} of {self.added + self.repeated:,} sentences."
        return f"{text} {self.repeated:,} were already in the project." if self.repeated else text


@transaction.atomic
def import_entries(project: Project, entries: Sequence[Entry], *, held_out: bool = False) -> Report:
    """A sentence that is already there keeps its role, and only gains new references."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # one import at a time
    added = sum(
        _import_batch(project, entries[start : start + BATCH], held_out)
        for start in range(0, len(entries), BATCH)
    )
    if held_out:
        versions.request_updates(project)  # a model may have learned what is now held out
    elif added:
        curation.request_translations(project)
    return Report(added, len(entries) - added)


def _import_batch(project: Project, entries: Sequence[Entry], held_out: bool) -> int:
    digests = [curation.digest(entry.source) for entry in entries]
    ids = dict(project.sentences.filter(digest__in=digests).values_list("digest", "pk"))
    new: dict[str, Sentence] = {}
    for digest, entry in zip(digests, entries, strict=True):
        if digest not in ids and digest not in new:
            new[digest] = Sentence(
                project_id=project.pk,
                text=entry.source,
                digest=digest,
                document=entry.document,
                position=entry.line,
                held_out=held_out,
            )
    ids.update((made.digest, made.pk) for made in Sentence.objects.bulk_create(new.values()))
    references = [
        Reference(sentence_id=ids[digest], text=entry.target, digest=curation.digest(entry.target))
        for digest, entry in zip(digests, entries, strict=True)
        if entry.target
    ]
    Reference.objects.bulk_create(references, ignore_conflicts=True)
    return len(new)

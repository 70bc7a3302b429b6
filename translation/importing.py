"""Adding text to a project: all or nothing, and nothing twice. Every way in comes through here."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef

from translation import bulk, curation, jobs, staging, versions
from translation.analysis import selection
from translation.engine.errors import InputError
from translation.formats.entries import Entry, Reading
from translation.formats.spool import Spool
from translation.models import Job, Project, Reference, Sentence, Translation, Upload

BATCH = 900  # old SQLite takes 999 parameters in a query
PROGRESS_EVERY = 20  # batches
Role = Upload.Role
_REFERENCE = "sentence", "text", "digest", "output"
_OUTPUT = "sentence", "system", "text"


@dataclass
class Report:
    read: int = 0
    added: int = 0
    brought: Counter[str] = field(default_factory=Counter)
    unselected: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    gaps: int = 0

    def __str__(self) -> str:
        parts = [f"Added {self.added:,} of {self.read:,} sentences."]
        if self.added < self.read:
            parts.append(f"{self.read - self.added:,} were already in the project.")
        parts += [f"Added {n:,} {what}." for what, n in self.brought.items() if n]
        if self.gaps:
            parts.append(f"{self.gaps:,} have no output.")
        parts += [f"Kept {n:,} from volunteers: {why}." for why, n in self.unselected.items()]
        parts += [f"Left out {n:,} {why}." for why, n in self.left_out.items()]
        return " ".join(parts)


def import_files(project: Project, readings: Sequence[Reading], **options: Any) -> Report:
    for reading in readings:
        reading.translated = options.get("role") in {Role.HELD_OUT, Role.CORRECTIONS}
    report = import_entries(project, chain.from_iterable(readings), **options)
    report.left_out += sum((reading.left_out for reading in readings), Counter())
    return report


def import_entries(
    project: Project,
    entries: Iterable[Entry],
    *,
    role: str = Role.REFERENCES,
    system: str = "",
    progress: Callable[[str], None] = lambda message: None,
    last_word: Callable[[], None] = lambda: None,
) -> Report:
    """A sentence that is already there keeps its role, and only gains translations.

    `last_word` runs in the transaction that commits, and can still call the import off.
    """
    entries = iter(entries)
    with staging.staged(project), Spool[Any]() as references, Spool[Any]() as outputs:
        work = _Import(project, role, system, references, outputs)
        for number, batch in enumerate(iter(lambda: list(islice(entries, BATCH)), []), start=1):
            work.stage(batch)
            if number % PROGRESS_EVERY == 0:
                progress(f"Read {work.report.read:,} sentences")
        if role == Role.OUTPUT and not work.systems:
            raise InputError(f"There is no output in {project.target_code} to import.")
        if work.samples:
            _draw_sample(project)
        reasons = staging.hidden(project).exclude(status_reason="").values_list("status_reason")
        work.report.unselected.update(dict(reasons.annotate(Count("pk"))))
        with transaction.atomic():
            work.commit()
            last_word()
    return work.report


class _Import:
    """What comes with a new sentence is hidden with it. What comes for an old one has to wait."""

    def __init__(
        self, project: Project, role: str, system: str, references: Spool[Any], outputs: Spool[Any]
    ) -> None:
        self.project, self.role, self.system_name = project, role, system
        self.references, self.outputs, self.report = references, outputs, Report()
        self.selects = role in {Role.REFERENCES, Role.OUTPUT}
        self.samples = self.selects and project.sample_size is not None
        self.systems: dict[str, int] = {}
        self.named: set[str] = set()  # the systems as the file has them
        self.has_output, self.outputs_read = False, 0
        self.last_old = Sentence.objects.aggregate(last=Max("pk", default=0))["last"]

    def stage(self, entries: Sequence[Entry]) -> None:
        digests = [curation.digest(entry.source) for entry in entries]
        sentences = self.project.sentences.filter(digest__in=digests).values_list("digest", "pk")
        known, new = dict(sentences), {}
        for digest, entry in zip(digests, entries, strict=True):
            if digest not in known and digest not in new:
                new[digest] = digest, *self._columns(entry)
        fixed = {"project": self.project.pk, "held_out": self.role == Role.HELD_OUT}
        names = "digest", "text", "document", "position", "words", "status_reason"
        with transaction.atomic():
            rows, status = list(new.values()), Sentence.Status.IMPORTING
            self.report.added += bulk.insert(Sentence, names, rows, status=status, **fixed)
        self.report.read += len(entries)
        if self.role == Role.OUTPUT or any(entry.target or entry.output for entry in entries):
            ids = dict(sentences.all())
            self._stage_translations([(ids[d], e) for d, e in zip(digests, entries, strict=True)])

    def _columns(self, entry: Entry) -> tuple[str, str, int, int, str]:
        words = selection.length(entry.source)
        reason = self.project.selection.objection(entry.source, words) if self.selects else ""
        reason = reason or selection.NOT_SAMPLED * self.samples
        return entry.source, entry.document, entry.position, words, reason

    def _outputs(self, entries: Sequence[tuple[int, Entry]]) -> list[tuple[int, int, str]]:
        if not self.selects:
            return []
        rows = dict.fromkeys((pk, self._system(e), e.output) for pk, e in entries if e.output)
        self.outputs_read += len(rows)
        if self.role == Role.OUTPUT:
            self.report.gaps += len({pk for pk, _ in entries} - {row[0] for row in rows})
        return list(rows)

    def _stage_translations(self, entries: Sequence[tuple[int, Entry]]) -> None:
        # Where a file has output as such, its other translations are references after all.
        self.has_output = self.has_output or any(entry.output for _, entry in entries)
        if self.role == Role.OUTPUT and not self.has_output:
            entries = [(pk, e._replace(target="", output=e.target)) for pk, e in entries]
        outputs = self._outputs(entries)
        references = [
            (pk, e.target, curation.digest(e.target), e.output) for pk, e in entries if e.target
        ]
        if waiting := [row for row in references if row[0] <= self.last_old]:
            stored = Reference.objects.filter(
                sentence__in=[row[0] for row in waiting],
                is_correction=self.role == Role.CORRECTIONS,
            )
            known = set(stored.values_list("sentence", "digest"))
            self.references.extend(row for row in waiting if (row[0], row[2]) not in known)
        self.outputs.extend(row for row in outputs if row[0] <= self.last_old)
        with transaction.atomic():
            self._store(
                [row for row in references if row[0] > self.last_old],
                [row for row in outputs if row[0] > self.last_old],
            )

    def _system(self, entry: Entry) -> int:
        self.named.add(entry.system)
        if self.system_name and len(self.named) > 1:
            listed = " and ".join(map(repr, sorted(self.named)))
            raise InputError(f"The file has the output of {listed}; import it without one name.")
        name = self.system_name or entry.system or "imported"
        if name not in self.systems:
            self.systems[name] = curation.imported_system(self.project, name).pk
        return self.systems[name]

    def _store(self, references: Sequence[Any], outputs: Sequence[Any]) -> None:
        corrections, brought = self.role == Role.CORRECTIONS, self.report.brought
        brought["corrections" if corrections else "references"] += bulk.insert(
            Reference, _REFERENCE, references, is_correction=corrections
        )
        brought["outputs"] += bulk.insert(
            Translation, _OUTPUT, outputs, project=self.project.pk, in_pool=False
        )

    def commit(self) -> None:
        for rows in self.references.batches():
            self._store(rows, [])
        for rows in self.outputs.batches():
            self._store([], rows)
            _offer([row[0] for row in rows])
        staging.commit(self.project)
        if repeated := self.outputs_read - self.report.brought["outputs"]:
            self.report.left_out["outputs for sentences that had one from that system"] = repeated
        if self.role == Role.HELD_OUT:
            versions.request_updates(self.project)  # a model may have learned what is now held out
        if self.report.brought["corrections"]:
            for system in versions.systems_with_a_model().filter(project=self.project):
                jobs.request(system, Job.Kind.RETRAIN)


def _offer(sentence_ids: Sequence[int]) -> None:
    claimed = Translation.objects.filter(sentence=OuterRef("sentence"), claims__gt=0)
    wanted = Sentence.objects.filter(
        pk__in=sentence_ids, status=Sentence.Status.ACTIVE, held_out=False
    )
    Translation.objects.filter(sentence__in=wanted, in_pool=False).update(
        in_pool=True, covered=Exists(claimed)
    )


def _draw_sample(project: Project) -> None:
    eligible = staging.hidden(project).filter(status_reason=selection.NOT_SAMPLED)
    available = dict(eligible.values_list("words").annotate(Count("pk")))
    quotas = selection.quotas(available, project.sample_size or 0)
    drawn: dict[int, list[tuple[int, int]]] = {words: [] for words in quotas}
    for pk, words, text in eligible.values_list("pk", "words", "text").iterator():
        push = heapq.heappush if len(drawn[words]) < quotas[words] else heapq.heappushpop
        push(drawn[words], (selection.lot(text, project.seed), pk))
    ids: Iterator[int] = (pk for lots in drawn.values() for _, pk in lots)
    while batch := list(islice(ids, BATCH)):
        Sentence.objects.filter(pk__in=batch).update(status_reason="")

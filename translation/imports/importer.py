"""Adds text to a project: all or nothing, and nothing twice. Every way in comes through here."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Count, Max

from translation.analysis import sentence_filters
from translation.db import bulk
from translation.db.bulk import batched
from translation.errors import InputError
from translation.formats.entries import Entry, Reading
from translation.imports import additions, staging
from translation.imports.additions import OutputRow, ReferenceRow
from translation.models import Job, Project, Reference, Sentence, Translation, Upload
from translation.projects import curation
from translation.systems import imported

BATCH = 900  # old SQLite takes 999 parameters in a query
PROGRESS_EVERY = 20  # batches
Role = Upload.Role
TRANSLATED = Role.HELD_OUT, Role.CORRECTIONS  # each sentence must come with a translation
OFFERED = Role.REFERENCES, Role.OUTPUT  # to volunteers
# A model may have learned what is now held out.
_FOLLOW_UPS: dict[str, str] = {Role.HELD_OUT: Job.Kind.UPDATE, Role.CORRECTIONS: Job.Kind.RETRAIN}


@dataclass
class Report:
    read: int = 0
    added: int = 0
    brought: Counter[str] = field(default_factory=Counter)
    unselected: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    gaps: int = 0
    replaced: int = 0

    def __str__(self) -> str:
        parts = [f"Added {self.added:,} of {self.read:,} sentences."]
        if self.added < self.read:
            parts.append(f"{self.read - self.added:,} were already in the project.")
        parts += [f"Added {n:,} {what}." for what, n in self.brought.items() if n]
        if self.replaced:
            parts.append(f"Replaced {self.replaced:,} outputs.")
        if self.gaps:
            parts.append(f"{self.gaps:,} have no output.")
        parts += [f"Kept {n:,} from volunteers: {why}." for why, n in self.unselected.items()]
        parts += [f"Left out {n:,} {why}." for why, n in self.left_out.items()]
        return " ".join(parts)


def import_files(project: Project, readings: Sequence[Reading], **options: Any) -> Report:
    for reading in readings:
        reading.translated = options.get("role") in TRANSLATED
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
    """Import entries. A sentence that is already there keeps its role, and gains translations.

    Output replaces what its system had for that sentence. `last_word` runs in the transaction that
    commits, and can still call the import off.
    """
    entries = iter(entries)
    with staging.staged(project, progress):
        work = _Import(project, role, system)
        for number, batch in enumerate(batched(entries, BATCH), start=1):
            work.stage(batch)
            if number % PROGRESS_EVERY == 0:
                progress(f"Read {work.report.read:,} sentences")
        if role == Role.OUTPUT and not work.systems:
            raise InputError(f"There is no output in {project.target_code} to import.")
        if work.samples:
            _draw_sample(project)
        reasons = staging.hidden(project).exclude(status_reason="").values_list("status_reason")
        work.report.unselected.update(dict(reasons.annotate(Count("pk"))))
        work.count_outputs()
        with transaction.atomic():
            work.commit()
            last_word()
    return work.report


class SystemNames:
    """Says whose output each entry is: the name that a curator gave, or else the file's."""

    def __init__(self, given: str) -> None:
        self._given, self._in_file = given, set[str]()

    def of(self, entry: Entry) -> str:
        self._in_file.add(entry.system)
        if self._given and len(self._in_file) > 1:
            listed = " and ".join(map(repr, sorted(self._in_file)))
            raise InputError(f"The file has the output of {listed}; import it without one name.")
        return self._given or entry.system or "imported"


class _Import:
    """One import under way. New sentences are hidden, and rows for old ones are held back."""

    def __init__(self, project: Project, role: str, system: str) -> None:
        self.project, self.role, self.names = project, role, SystemNames(system)
        self.report = Report()
        self.selects = role in OFFERED
        self.samples = self.selects and project.sample_size is not None
        self.systems: dict[str, int] = {}
        self.withdrawn = set(project.systems.filter(withdrawn=True).values_list("pk", flat=True))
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
        with staging.writing(self.project):
            rows, status = list(new.values()), Sentence.Status.IMPORTING
            self.report.added += bulk.insert(Sentence, names, rows, status=status, **fixed)
        self.report.read += len(entries)
        if self.role == Role.OUTPUT or any(entry.target or entry.output for entry in entries):
            ids = dict(sentences.all())
            self._stage_translations([(ids[d], e) for d, e in zip(digests, entries, strict=True)])

    def _columns(self, entry: Entry) -> tuple[str, str, int, int, str]:
        words = sentence_filters.length(entry.source)
        reason = self.project.selection.objection(entry.source, words) if self.selects else ""
        reason = reason or sentence_filters.NOT_SAMPLED * self.samples
        return entry.source, entry.document, entry.position, words, reason

    def _outputs(self, entries: Sequence[tuple[int, Entry]]) -> list[tuple[int, int, str]]:
        if not self.selects:
            return []
        rows = dict.fromkeys((pk, self._system(e), e.output) for pk, e in entries if e.output)
        if self.role == Role.OUTPUT:
            self.report.gaps += len({pk for pk, _ in entries} - {row[0] for row in rows})
        kept = [row for row in rows if row[1] not in self.withdrawn]
        if withdrawn := len(rows) - len(kept):
            self.report.left_out["outputs of a withdrawn system"] += withdrawn
        self.outputs_read += len(kept)
        return kept

    def _stage_translations(self, entries: Sequence[tuple[int, Entry]]) -> None:
        # Where a file has output as such, its other translations are references after all.
        self.has_output = self.has_output or any(entry.output for _, entry in entries)
        if self.role == Role.OUTPUT and not self.has_output:
            entries = [(pk, e._replace(target="", output=e.target)) for pk, e in entries]
        outputs = self._outputs(entries)
        references = [
            (pk, e.target, curation.digest(e.target), e.output) for pk, e in entries if e.target
        ]
        with staging.writing(self.project):
            self._store(references, outputs)

    def _system(self, entry: Entry) -> int:
        name = self.names.of(entry)
        if name not in self.systems:
            self.systems[name] = imported.named(self.project, name).pk
        return self.systems[name]

    def _store(self, references: Sequence[ReferenceRow], outputs: Sequence[OutputRow]) -> None:
        corrections, brought = self.role == Role.CORRECTIONS, self.report.brought
        old, new = self._by_age(references)
        brought["corrections" if corrections else "references"] += bulk.insert(
            Reference, additions.REFERENCE, new, is_correction=corrections
        ) + additions.hold_references(self.project, old, corrections)
        old, new = self._by_age(outputs)
        brought["outputs"] += bulk.insert(
            Translation, additions.OUTPUT, new, project=self.project.pk, in_pool=False
        )
        additions.hold_outputs(self.project, old)

    def _by_age(self, rows: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        old = [row for row in rows if row[0] <= self.last_old]
        return old, [row for row in rows if row[0] > self.last_old]

    def commit(self) -> None:
        nothing_to_learn = self.role == Role.CORRECTIONS and not self.report.brought["corrections"]
        staging.commit(self.project, "" if nothing_to_learn else _FOLLOW_UPS.get(self.role, ""))

    def count_outputs(self) -> None:
        report, waiting = self.report, self.project.additions.all()
        report.brought["outputs"] += additions.new_outputs(waiting).count()
        report.replaced = additions.replacements(waiting).count()
        if repeated := self.outputs_read - report.brought["outputs"] - report.replaced:
            report.left_out["outputs for sentences that had one from that system"] = repeated


def _draw_sample(project: Project) -> None:
    eligible = staging.hidden(project).filter(status_reason=sentence_filters.NOT_SAMPLED)
    available = dict(eligible.values_list("words").annotate(Count("pk")))
    quotas = sentence_filters.quotas(available, project.sample_size or 0)
    drawn: dict[int, list[tuple[int, int]]] = {words: [] for words in quotas}
    for pk, words, text in eligible.values_list("pk", "words", "text").iterator():
        push = heapq.heappush if len(drawn[words]) < quotas[words] else heapq.heappushpop
        push(drawn[words], (sentence_filters.lot(text, project.seed), pk))
    for batch in batched((pk for lots in drawn.values() for _, pk in lots), BATCH):
        with staging.writing(project):
            Sentence.objects.filter(pk__in=batch).update(status_reason="")

"""Every judgement that volunteers have made, marked with all that decides whether it counts."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When

from feedback import standing, steps
from feedback.corrections import selection
from feedback.exports.bundle import Bundle
from feedback.exports.options import ORDINARY, ExportForm
from feedback.models import Flag, Review, Volunteer
from feedback.pseudonyms import pseudonyms
from feedback.results import significance
from feedback.results.data import offer
from translation.formats import writing
from translation.formats.export_formats import Files
from translation.formats.spool import Spool
from translation.models import CorpusComparison, Project, Reference, SecondRound, Sentence

ANSWERED = steps.RATED | ~Q(correction="")
_BATCH = 500
# What the steps store beside their answers, with the times last.
MEASUREMENTS = sorted(
    (name for name in steps.COLUMNS if name not in steps.STEPS),
    key=lambda name: name.endswith("_seconds"),
)
# The fields of a review that has an answer, and their types. docs/exporting.md describes them.
FIELDS: dict[str, Any] = {
    "id": int,
    "round": int,
    "volunteer": str,
    "sentence": int,
    "translation": int,
    "document": str,
    "position": int | None,
    "source": str | None,
    "output": str | None,
    "correction": str | None,
    "curator_correction": str | None,
    "references": list[str] | None,
    "system": str | None,
    "model_version": int | None,
    **dict.fromkeys(steps.SCALES, int | None),
    "step": str,
    "decision": str,
    "kind": str,
    "check_item": bool,
    "passed": bool | None,
    "second_round": int | None,
    "standing": bool,
    "excluded": bool,
    "blind": bool,
    "sentence_status": str,
    "sentence_flagged": bool,
    "left_out": str,
    "finished_at": str | None,
    **{name: steps.COLUMNS[name] for name in (*steps.STEPS, *MEASUREMENTS)},
}
_COLUMNS: dict[str, Any] = {name: name for name in FIELDS if name != "references"} | {
    "document": "sentence__document",
    "position": "sentence__position",
    "source": "sentence__text",
    "output": selection.SHOWN,
    "correction": significance.OWN_CORRECTION,
    "curator_correction": Case(When(significance.EDITED, then="correction")),
    "system": Case(When(ORDINARY, then="translation__system__name")),
    "model_version": Case(When(ORDINARY, then="translation__version__number")),
    "check_item": Q(check_item__isnull=False) | Q(step=Review.Step.CHECKED),
    "second_round": "translation__second_round",
    "standing": standing.has_standing(),
    "excluded": standing.excluded(),
    "sentence_status": "sentence__status",
    "sentence_flagged": Exists(Flag.objects.filter(counts=True, sentence=OuterRef("sentence"))),
    "left_out": significance.WHY_LEFT_OUT,
}
# A sentence may have been retired, or reworded, because it is private. Its translations tell too.
_WITHHELD = dict.fromkeys(["source", "output", "correction", "curator_correction", "references"])


def of(project: Project, reviews: QuerySet[Review]) -> Iterator[dict[str, Any]]:
    """Describe these reviews of the project, in their order."""
    pseudonym = pseudonyms(project.pk)
    values = reviews.values_list(*_COLUMNS.values()).iterator()
    while rows := [dict(zip(_COLUMNS, row, strict=True)) for row in islice(values, _BATCH)]:
        references = _references({row["sentence"] for row in rows})
        for row in rows:
            row["volunteer"] = pseudonym(row["volunteer"])
            row["references"] = references[row["sentence"]]
            row["finished_at"] = row["finished_at"] and row["finished_at"].isoformat()
            if row["sentence_status"] == Sentence.Status.RETIRED:
                row |= _WITHHELD
            yield row


def _references(sentences: set[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    imported = Reference.objects.filter(sentence__in=sentences, is_correction=False)
    for sentence, text in imported.order_by("pk").values_list("sentence", "text"):
        found[sentence].append(text)
    return found


class Judgements(Bundle):
    noun, template = "judgement", "feedback/judgements_card.md"
    ending, is_one_file = "judgements.jsonl", True

    def __init__(self, project: Project, options: ExportForm, reader: Volunteer | None) -> None:
        super().__init__(project, options)
        reviews = project.reviews.filter(ANSWERED)
        if reader:  # its marks would tell them the system, or that it is a check
            reviews = reviews.exclude(volunteer=reader, finished_at=None)
        if filters := options.filters():
            self.left_out.update(selection.count_by_reason(reviews, filters))
            reviews = reviews.filter(*(~applies for applies in filters.values()))
        self.licences.update(dict(reviews.values_list("volunteer__licence").annotate(Count("pk"))))
        self.reasons: Counter[str] = Counter()
        self.without_standing = 0
        self.rows = self.enter_context(Spool[tuple[Any, ...]]())
        for judgement in of(project, reviews.order_by("pk")):
            self.rows.append(tuple(judgement[name] for name in FIELDS))
            self.reasons[judgement["left_out"]] += 1
            self.without_standing += not judgement["standing"]
        self.written = len(self.rows)

    def files(self) -> Files:
        yield self.ending, writing.encoded(writing.json_lines(list(FIELDS), self.rows))

    def counts(self) -> list[tuple[str, str, int]]:
        """List each value of `left_out` with its meaning and its number of rows."""
        return [
            (name, why.wording, self.reasons[name]) for name, why in significance.LEFT_OUT.items()
        ]

    def facts(self) -> str:
        """Write as JSON what the results need beside the judgements."""
        compared = CorpusComparison.objects.filter(project=self.project).first()
        second_rounds = SecondRound.objects.filter(job__system__project=self.project)
        facts = {
            **offer(self.project)._asdict(),
            "corpora": compared and compared.findings,
            "second_rounds": list(second_rounds.order_by("pk").values("id", "ended_at", "stopped")),
        }
        lines = (
            f'  "{name}": {json.dumps(value, ensure_ascii=False, default=str)}'
            for name, value in facts.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}"

"""The corrected corpus: reviews' corrections, imported ones and suggestions, in any format."""

import hashlib
import heapq
import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from django.db.models import Count, F

from feedback import standing, steps
from feedback.corrections import selection
from feedback.exports.bundle import Bundle
from feedback.exports.options import SUGGESTIONS, ExportForm
from feedback.pseudonyms import pseudonyms
from translation.engine.examples import wording
from translation.formats.export_formats import FORMATS, Files, Record
from translation.formats.spool import Spool
from translation.models import Project

_COLUMNS: dict[str, Any] = {
    "source": "sentence__text",
    "target": "correction",
    "output": "translation__text",
    "draft": "translation__draft",
    "document": "sentence__document",
    "position": "sentence__position",
    "system": "translation__system__name",
    "model_version": "translation__version__number",
    "standing": standing.has_standing(),
}
_VOLUNTEER = Record._fields.index("volunteer")
_Rows = Iterator[tuple[float, str, Record]]  # after their sentence's id and document


def _blank(*names: str) -> dict[str, Any]:
    return {name: Record._field_defaults[name] for name in names}


_NOT_OF_A_SYSTEM = _blank(
    *("output", "draft", "system", "model_version", "blind"),
    *(name for scale in steps.SCALES.values() for name in scale.columns),
)
# The volunteer's time was not spent on a curator's text.
_NOT_TIMED = _blank("correction_seconds", "correction_active_seconds")


def split_of(source: str, document: str, seed: int, dev: int, test: int) -> str:
    """Assign a sentence to train, dev or test. A hash keeps it there as the corpus changes."""
    key = f"{seed} {document or wording(source)}".encode()
    lot = int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) % 100
    return "test" if lot < test else "dev" if lot >= 100 - dev else "train"


class Export(Bundle):
    noun, template = "correction", "feedback/card.md"

    def __init__(self, project: Project, options: ExportForm) -> None:
        super().__init__(project, options)
        self.format = FORMATS[options.cleaned_data["format"]]
        self.dev, self.test, self.seed = (
            options.cleaned_data[name] or 0 for name in ("dev", "test", "seed")
        )
        shares = {"train": 100, "dev": self.dev, "test": self.test}
        names = [name for name, share in shares.items() if share] if self.dev or self.test else [""]
        self.splits = {name: self.enter_context(Spool[tuple[Any, ...]]()) for name in names}
        self.ending = self.format.ending
        self.is_one_file = bool(self.ending) and "" in self.splits
        self.left_out.update(selection.left_out(project, options.filters()))
        self.left_out.update(selection.suggestions_left_out(project, options.suggestion_filters()))
        self.sources = self.imported = self.suggested = 0
        self.volunteers: set[int] = set()
        self.marked: Counter[str] = Counter()
        self._collect()

    def _collect(self) -> None:
        last = None
        kinds = self._reviewed(), self._imported(), self._suggested()
        for _, document, row in heapq.merge(*kinds, key=itemgetter(0)):
            if row[0] != last:
                last, self.sources = row[0], self.sources + 1
                split = "" not in self.splits
                name = split_of(row[0], document, self.seed, self.dev, self.test) if split else ""
            self.splits[name].append(tuple(row))
            self.written += 1
            self.marked["without_standing"] += row.standing is False
            self.marked["not_blind"] += row.blind is False
            self.marked["without_output"] += bool(row.kind)
            self.marked["edited"] += bool(row.original_correction)

    def _reviewed(self) -> _Rows:
        reviews = selection.usable(self.project, self.options.filters())
        self.licences.update(dict(reviews.values_list("volunteer__licence").annotate(Count("pk"))))
        columns = [_COLUMNS.get(name, name) for name in Record._fields]
        pseudonym, at = pseudonyms(self.project.pk), _VOLUNTEER
        for row in reviews.order_by("sentence", "pk").values_list(*columns, "sentence").iterator():
            self.volunteers.add(row[at])
            record = Record._make((*row[:at], pseudonym(row[at]), *row[at + 1 : -1]))
            if record.kind:
                record = record._replace(**_NOT_OF_A_SYSTEM)
            if record.original_correction:
                record = record._replace(**_NOT_TIMED)
            yield row[-1], record.document, record

    def _imported(self) -> _Rows:
        every = rows = selection.imported(self.project)
        if document := self.options.cleaned_data["document"]:
            rows = rows.filter(sentence__document=document)
        if not self.options.admits_imported():
            rows = rows.none()
        columns = "sentence__text", "text", "output", "sentence__document", "sentence__position"
        for row in rows.order_by("sentence", "pk").values_list(*columns, "sentence").iterator():
            self.imported += 1
            yield row[-1], row[3], Record(*row[:-1])
        if missing := every.count() - self.imported:
            self.left_out["imported ones, by the filters"] = missing

    def _suggested(self) -> _Rows:
        """Yield suggestions, each to go beside the sentence with its source, or else at the end."""
        rows: Any = selection.suggested(self.project, self.options.suggestion_filters())
        self.licences.update(dict(rows.values_list("volunteer__licence").annotate(Count("pk"))))
        pseudonym = pseudonyms(self.project.pk)
        rows = rows.order_by(F("sentence").asc(nulls_last=True), "source_digest", "pk")
        for each in rows.annotate(standing=standing.has_standing()).iterator():
            self.suggested += 1
            self.volunteers.add(each.volunteer_id)
            texts = each.source, each.correction, each.output, SUGGESTIONS
            record = Record(*texts, volunteer=pseudonym(each.volunteer_id), standing=each.standing)
            yield each.sentence or math.inf, each.document, record

    def files(self) -> Files:
        for name, rows in self.splits.items():
            records = partial(map, Record._make, rows)
            for ending, blocks in self.format.files(records, self.project.langs):
                yield f"{name}.{ending}".lstrip("."), blocks

"""Reports BLEU, corpus sizes and untranslated words for each domain and language pair.

The domain job measures them. Pages only read what it stored.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from translation.analysis.sentence_filters import length
from translation.engine.metrics.scores import BLEU
from translation.engine.output import Output
from translation.engine.reports.tables import Cell, Table
from translation.jobs.lifecycle import Run
from translation.models import Domain, ModelVersion, Project
from translation.training import held_out
from translation.training.training_set import Correction
from translation.versions import registry

MOST_TESTED, COMMONEST = 3_000, 10
_SCORES = "baseline_bleu", "bleu", "test_words", "baseline_untranslated", "untranslated"
_UNMEASURED: dict[str, Any] = dict.fromkeys(_SCORES)
_UNMEASURED.update(signature="", commonest_untranslated=[], note="")
FIGURES = {
    "bleu": "BLEU",
    "baseline_bleu": "Baseline’s BLEU",
    "in_domain": "In-domain pairs",
    "out_of_domain": "Out-of-domain pairs",
    "test_sentences": "Test sentences",
    "test_words": "Test words",
    "untranslated": "Untranslated words",
    "baseline_untranslated": "Baseline’s untranslated words",
    "commonest_untranslated": "Commonest untranslated",
    "model_version": "Version",
    "measured_at": "Measured",
    "signature": "Signature",
    "note": "Note",
}
Figures = dict[str, Any]


def rows(projects: QuerySet[Project]) -> QuerySet[Domain]:
    measured = Domain.objects.filter(system__project__in=projects).exclude(measured_at=None)
    order = [f"system__project__{name}" for name in ("name", "source_code", "target_code")]
    return measured.defer("profile").select_related("system__project").order_by(*order, "pk")


def table(projects: QuerySet[Project]) -> Table:
    def cell(value: Any) -> Cell:
        if isinstance(value, datetime):
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
        return " ".join(value) if isinstance(value, list) else "" if value is None else value

    body: list[list[Cell]] = []
    for row in rows(projects):
        project, figures = row.system.project, (cell(getattr(row, name)) for name in FIGURES)
        body.append([project.name, "-".join(project.langs), row.system.name, *figures])
    return Table(["Domain", "Languages", "System", *FIGURES.values()], body)


def measure(run: Run, corrections: Sequence[Correction]) -> str:
    version = registry.current(run.system) or registry.basis(run.system)
    # A service may charge, so it is scored on those sentences that it has already translated.
    references = held_out.Split(run.system, corrections).references()
    tested = list(references.items())
    if len(tested) > MOST_TESTED:
        tested = [tested[len(tested) * i // MOST_TESTED] for i in range(MOST_TESTED)]
    digest = hashlib.sha256(json.dumps([version.pk, tested]).encode()).hexdigest()
    row = Domain.objects.filter(system=run.system)
    if row.filter(measured_from=digest).exists():
        return "The report is up to date."
    figures = _scores(run, version, dict(tested)) | {
        "model_version": version.number,
        "in_domain": version.trained_on.get("corrections", version.corrections),
        "out_of_domain": version.trained_on.get("pairs") or None,
        "test_sentences": len(tested),
    }
    run.log("Measured.")
    row.update(**_UNMEASURED | figures, measured_at=timezone.now(), measured_from=digest)
    return f"The report is of version {version.number}."


def _scores(run: Run, version: ModelVersion, references: dict[str, list[str]]) -> Figures:
    if len(references) < held_out.MINIMUM:
        note = f"Scores take {held_out.MINIMUM} held-out sentences that the system has translated."
        return {"note": note}
    sources, targets = list(references), list(references.values())
    before = _translations(run, version.origin, sources)
    after = before if version == version.origin else _translations(run, version, sources)
    scores: Figures = {
        "baseline_bleu": _bleu(before, targets),
        "bleu": _bleu(after, targets),
        "signature": BLEU.signature(targets),
        "test_words": sum(map(length, sources)),
    }
    if not run.system.backend.marks_unknown_words:
        return scores | {
            "note": "This kind of system does not say which words it left untranslated."
        }
    unknown = _untranslated(after)
    return scores | {
        "baseline_untranslated": _untranslated(before).total(),
        "untranslated": unknown.total(),
        "commonest_untranslated": [word for word, _ in unknown.most_common(COMMONEST)],
    }


def _translations(run: Run, version: ModelVersion, sources: Sequence[str]) -> list[Output]:
    run.progress(f"Translating {len(sources):,} held-out sentences with version {version.number}.")
    return run.system.backend.translator(run, version.path).outputs(sources)


def _bleu(outputs: Sequence[Output], targets: Sequence[Sequence[str]]) -> float:
    return round(BLEU.score(BLEU.statistics([output.text for output in outputs], targets)), 2)


def _untranslated(outputs: Sequence[Output]) -> Counter[str]:
    return Counter(each.text[start:end] for each in outputs for start, end in each.unknown)

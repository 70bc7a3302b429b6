"""A project's rated reviews as columns of numbers."""

from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Case, Exists, FloatField, OuterRef, Value, When
from django.db.models.functions import Coalesce

from feedback import steps
from feedback.corrections import selection
from feedback.models import Review
from feedback.results import significance
from translation.analysis.summaries import means_by
from translation.engine.kernels.arrays import Flags, Floats
from translation.models import ModelVersion, Project, Sentence, Translation

_MISSING = -1.0
_COLUMNS = {
    **{name: name for name in ("pk", "volunteer", "round", "translation")},
    "system": "translation__system",
    "version": "translation__version",
    "blind": Case(When(blind=True, then=1), default=0),
    "second_round": "translation__second_round",
    "stands": Case(When(decision=Review.Decision.REJECTED, then=0), default=1),
    **{
        f"{against}{metric}": f"measurement__{against}{metric}"
        for against in ("", "reference_")
        for metric in ("bleu", "chrf", "ter")
    },
}


class Offer(NamedTuple):
    """The number of sentences for volunteers, and how many of them each system has translated."""

    sentences: int
    translated: dict[str, int]


def systems_of(project: Project) -> dict[int, str]:
    """Name the systems that have a model or output. Every project begins with an empty one."""
    own = {"system": OuterRef("pk")}
    at_work = Exists(Translation.objects.filter(**own)) | Exists(ModelVersion.objects.filter(**own))
    return dict(project.systems.filter(at_work).order_by("pk").values_list("pk", "name"))


def offer(project: Project) -> Offer:
    active = project.sentences.filter(status=Sentence.Status.ACTIVE)
    total = active.count() - project.sentences.filter(held_out=True, pk__in=active).count()
    made = Translation.objects.filter(
        second_round=None, sentence__status=Sentence.Status.ACTIVE, sentence__held_out=False
    )
    systems = systems_of(project).items()
    return Offer(total, {name: made.filter(system=pk).count() for pk, name in systems})


def left_out(project: Project) -> list[tuple[int, str]]:
    """Count the finished reviews whose ratings do not count, by the reason."""
    rated = project.reviews.exclude(finished_at=None).filter(steps.RATED)
    reasons = {why.wording: why.applies for why in significance.LEFT_OUT.values()}
    return [(count, why) for why, count in selection.count_by_reason(rated, reasons).items()]


class Reviews:
    """The reviews that count, blind or not, in the order that they were begun.

    What a review lacks is NaN. The column named after an activity holds the seconds that it took.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.queryset = significance.counted(project.reviews.all(), but_for=["not_blind"])
        self.systems = systems_of(project)
        self.scales = steps.scales(project)

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        """Read the columns from the cursor, since Django's rows take longer than the statistics."""
        columns: dict[str, Any] = _COLUMNS | {scale: scale for scale in self.scales}
        for step in steps.protocol(self.project):
            seconds = Coalesce(f"{step.name}_active_seconds", f"{step.name}_seconds")
            columns[step.activity] = columns.get(step.activity, 0.0) + seconds
        filled = (
            Coalesce(column, Value(_MISSING), output_field=FloatField())
            for column in columns.values()
        )
        with connection.cursor() as cursor:
            cursor.execute(*self.queryset.values_list(*filled).query.sql_with_params())
            rows = chain.from_iterable(iter(lambda: cursor.fetchmany(2000), []))
            table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(columns))
        table = np.ascontiguousarray(table[np.argsort(table[:, 0])].T)
        table[table == _MISSING] = np.nan
        return dict(zip(columns, table, strict=True))

    def __getitem__(self, name: str) -> Floats:
        return self._columns[name]

    def __len__(self) -> int:
        return len(self["pk"])

    def has(self, name: str) -> Flags:
        return ~np.isnan(self[name])

    def means(self, name: str, chosen: Flags) -> Floats:
        """Average a column over the chosen reviews of each translation."""
        return means_by(self["translation"][chosen], self[name][chosen])

    @property
    def blind(self) -> Flags:
        return np.equal(self["blind"], 1)

    def by_system(self) -> dict[str, Flags]:
        """Choose each system's blind reviews, less second rounds, which show old versions."""
        ordinary = self.blind & ~self.has("second_round")
        return {name: ordinary & (self["system"] == pk) for pk, name in self.systems.items()}

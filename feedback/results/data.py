"""A project's rated reviews as columns of numbers, and the figures that are made from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from django.db import connection
from django.db.models import Case, FloatField, Value, When
from django.db.models.functions import Coalesce

from feedback import ratings
from feedback.models import Review
from translation.analysis.summaries import Estimate
from translation.engine.arrays import Flags, Floats
from translation.engine.experiment.tables import Cell, Table
from translation.models import Project

SCALES = "intelligibility", "accuracy"
TOO_FEW = "too few"
_MISSING = -1.0


@dataclass(frozen=True)
class Figure:
    """With no table, there is too little data, and the note says what it takes."""

    slug: str
    title: str
    note: str
    table: Table | None = None
    svg: str = ""


def cells(estimate: Estimate | None) -> list[Cell]:
    return list(estimate) if estimate else [TOO_FEW, "", ""]


def _seconds(step: str) -> Coalesce:
    return Coalesce(f"{step}_active_seconds", f"{step}_seconds")


_COLUMNS = {
    **{name: name for name in ("pk", "volunteer", "translation", *SCALES)},
    "system": "translation__system",
    "second_round": "translation__second_round",
    "rating": _seconds("intelligibility") + _seconds("accuracy"),
    "correction": _seconds("correction"),
    "stands": Case(When(decision=Review.Decision.REJECTED, then=0), default=1),
    **{
        f"{against}{metric}": f"measurement__{against}{metric}"
        for against in ("", "reference_")
        for metric in ("bleu", "chrf", "ter")
    },
}


class Reviews:
    """In the order that they were begun. What a review lacks is NaN."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.queryset = ratings.counted(project.reviews.all()).exclude(accuracy=None)
        self.systems = dict(project.systems.order_by("pk").values_list("pk", "name"))

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        """Straight from the cursor, since Django's own rows take longer than all the statistics."""
        filled = (
            Coalesce(column, Value(_MISSING), output_field=FloatField())
            for column in _COLUMNS.values()
        )
        with connection.cursor() as cursor:
            cursor.execute(*self.queryset.values_list(*filled).query.sql_with_params())
            rows = chain.from_iterable(iter(lambda: cursor.fetchmany(2000), []))
            table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(_COLUMNS))
        table = np.ascontiguousarray(table[np.argsort(table[:, 0])].T)
        table[table == _MISSING] = np.nan
        return dict(zip(_COLUMNS, table, strict=True))

    def __getitem__(self, name: str) -> Floats:
        return self._columns[name]

    def __len__(self) -> int:
        return len(self["pk"])

    def has(self, name: str) -> Flags:
        return ~np.isnan(self[name])

    def by_system(self) -> dict[str, Flags]:
        """Without second rounds, which put an old version before volunteers on purpose."""
        ordinary = ~self.has("second_round")
        return {name: ordinary & (self["system"] == pk) for pk, name in self.systems.items()}

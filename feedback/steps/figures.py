"""What the results page gives a step, and what it gets back."""

from dataclasses import dataclass
from typing import Protocol

from translation.analysis.summaries import Estimate
from translation.engine.kernels.arrays import Flags, Floats
from translation.engine.reports.tables import Cell, Table

TOO_FEW = "too few"
INTERVAL = ["95% from", "to"]


class Columns(Protocol):
    """A project's reviews as columns of numbers. See `feedback.results.data.Reviews`."""

    def __getitem__(self, name: str) -> Floats: ...
    def has(self, name: str) -> Flags: ...
    def means(self, name: str, chosen: Flags) -> Floats: ...
    def by_system(self) -> dict[str, Flags]: ...


@dataclass(frozen=True)
class Figure:
    """A chart and its table. With too little data it has neither, and the note says so."""

    slug: str
    title: str
    note: str
    table: Table | None = None
    svg: str = ""


def cells(estimate: Estimate | None) -> list[Cell]:
    return list(estimate) if estimate else [TOO_FEW, "", ""]

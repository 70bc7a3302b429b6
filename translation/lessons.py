"""Corrections as `feedback` hands them down, and the one place where a model learns from them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from translation.engine.examples import Example
from translation.models import ModelVersion

CAUTIOUS, SELF_TRAINING = "cautious", "self-training"


class Correction(NamedTuple):
    id: int
    example: Example
    trusted: bool = False
    made_from: str = ""  # the machine translation that its author started from
    system_id: int | None = None  # of that translation


class Lesson(NamedTuple):
    """All that a version is made from. Only `held_out.Split.lesson` makes one."""

    recipe: str
    corrections: list[Correction]
    source_text: Sequence[str]

    def learn(
        self,
        baseline: ModelVersion,
        out: Path,
        *,
        weights_from: Path | None = None,
        progress: Callable[[str], None] = lambda message: None,
    ) -> None:
        """Always from the baseline, so that a correction that is withdrawn leaves no trace."""
        from translation.engine.adaptation import adapt  # loads Numba, which only workers need

        adapt(
            baseline.path,
            [correction.example for correction in self.corrections],
            out,
            recipe=self.recipe,
            weights_from=weights_from,
            source_text=self.source_text,
            progress=progress,
        )

    def fields(self) -> dict[str, object]:
        """What the version's row records of it."""
        learned = [correction.id for correction in self.corrections]
        return {"recipe": self.recipe, "learned": learned, "corrections": len(learned)}

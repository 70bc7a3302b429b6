"""Divides an experiment into independent parts, which threads or workers can share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

MAX_FOLDS = 50
Outputs = dict[str, list[str]]  # by recipe, a translation of each sentence
Trial = Callable[[str], list[str]]  # given a recipe, translates a part's sentences


class Part(NamedTuple):
    """Each recipe learns from a share of the pairs outside the fold, and translates the fold."""

    recipes: Sequence[str]
    fold: int | None  # None learns from every pair, and translates every sentence
    share: float = 1.0

    def __str__(self) -> str:
        if self.fold is None:
            return "The training score"
        curve = f", on {self.share:.0%} of the pairs," if self.share < 1 else ""
        return f"Fold {self.fold + 1}{curve}"


Spread = Callable[[Sequence[Part]], list[Outputs]]

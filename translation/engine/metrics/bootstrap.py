"""Tests whether two systems' scores differ, by the paired bootstrap (Koehn 2004)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats
from translation.engine.metrics.scores import BLEU, CHRF, Metric

RESAMPLES = 1000
Interval = tuple[float, float]


class Difference(NamedTuple):
    old: float
    new: float
    old_interval: Interval
    new_interval: Interval
    interval: Interval  # of new minus old
    p_worse: float  # the share of resamples in which new scores below old
    p_better: float


def compare(
    old: Sequence[str], new: Sequence[str], references: Sequence[Sequence[str]], *, seed: int = 0
) -> dict[str, Difference]:
    differences = {}
    for metric in (BLEU, CHRF):
        theirs, ours = (metric.statistics(outputs, references) for outputs in (old, new))
        before, after = (resampled_scores(metric, rows, seed) for rows in (theirs, ours))
        differences[metric.name] = Difference(
            metric.score(theirs),
            metric.score(ours),
            interval_of(before),
            interval_of(after),
            interval_of(after - before),
            p_worse=float(np.mean(after < before)),
            p_better=float(np.mean(after > before)),
        )
    return differences


def resampled_scores(metric: Metric, statistics: Floats, seed: int) -> Floats:
    """Score bootstrap resamples. One seed draws the same sentences, which pairs two systems."""
    random, size = np.random.default_rng(seed), len(statistics)
    draws = (random.integers(size, size=size) for _ in range(RESAMPLES))
    return np.array([metric.score(statistics[draw]) for draw in draws])


def interval_of(scores: Floats) -> Interval:
    """Return the bounds of the central 95% of the scores."""
    low, high = np.percentile(scores, (2.5, 97.5)).tolist()
    return low, high
